<?xml version="1.0"?>
<!-- The embedded cell's arm: seven joints, about the size of a Franka Panda. At zero it points straight up. -->
<robot name="embedded_arm">
  <link name="base"/>

  <joint name="joint1" type="revolute">
    <parent link="base"/>
    <child link="link1"/>
    <origin xyz="0 0 0.15"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.9" upper="2.9" effort="87" velocity="2.2"/>
  </joint>
  <link name="link1">
    <inertial>
      <origin xyz="0 0 0.09"/>
      <mass value="4"/>
      <inertia ixx="0.0144" iyy="0.0144" izz="0.0072" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>

  <joint name="joint2" type="revolute">
    <parent link="link1"/>
    <child link="link2"/>
    <origin xyz="0 0 0.18"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2" upper="2" effort="87" velocity="2.2"/>
  </joint>
  <link name="link2">
    <inertial>
      <origin xyz="0 0 0.1"/>
      <mass value="3.5"/>
      <inertia ixx="0.0143135" iyy="0.0143135" izz="0.00529375" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>

  <joint name="joint3" type="revolute">
    <parent link="link2"/>
    <child link="link3"/>
    <origin xyz="0 0 0.2"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.9" upper="2.9" effort="87" velocity="2.2"/>
  </joint>
  <link name="link3">
    <inertial>
      <origin xyz="0 0 0.1"/>
      <mass value="3"/>
      <inertia ixx="0.011875" iyy="0.011875" izz="0.00375" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>

  <joint name="joint4" type="revolute">
    <parent link="link3"/>
    <child link="link4"/>
    <origin xyz="0 0 0.2"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.6" upper="2.6" effort="87" velocity="2.2"/>
  </joint>
  <link name="link4">
    <inertial>
      <origin xyz="0 0 0.1"/>
      <mass value="2.5"/>
      <inertia ixx="0.00965583" iyy="0.00965583" izz="0.002645" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>

  <joint name="joint5" type="revolute">
    <parent link="link4"/>
    <child link="link5"/>
    <origin xyz="0 0 0.2"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.9" upper="2.9" effort="20" velocity="2.6"/>
  </joint>
  <link name="link5">
    <inertial>
      <origin xyz="0 0 0.095"/>
      <mass value="1.8"/>
      <inertia ixx="0.006135" iyy="0.006135" izz="0.00144" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>

  <joint name="joint6" type="revolute">
    <parent link="link5"/>
    <child link="link6"/>
    <origin xyz="0 0 0.19"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.2" upper="2.2" effort="20" velocity="2.6"/>
  </joint>
  <link name="link6">
    <inertial>
      <origin xyz="0 0 0.04"/>
      <mass value="1.2"/>
      <inertia ixx="0.0010288" iyy="0.0010288" izz="0.0007776" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>

  <joint name="joint7" type="revolute">
    <parent link="link6"/>
    <child link="link7"/>
    <origin xyz="0 0 0.08"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.9" upper="2.9" effort="20" velocity="2.6"/>
  </joint>
  <link name="link7">
    <inertial>
      <origin xyz="0 0 0.015"/>
      <mass value="0.4"/>
      <inertia ixx="0.00012" iyy="0.00012" izz="0.00018" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>

  <!-- The point between the fingertips. It carries the mass of the palm and both fingers, which slide along y. -->
  <joint name="tool_mount" type="fixed">
    <parent link="link7"/>
    <child link="tool"/>
    <origin xyz="0 0 0.14"/>
  </joint>
  <link name="tool">
    <inertial>
      <origin xyz="0 0 -0.0714286"/>
      <mass value="0.7"/>
      <inertia ixx="0.0014" iyy="0.0007" izz="0.0011" ixy="0" ixz="0" iyz="0"/>
    </inertial>
  </link>
</robot>
