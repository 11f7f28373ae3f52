<?xml version="1.0"?>
<!-- A seven-joint arm with the proportions and ranges of a Franka Panda, and round masses. -->
<robot name="arm">
  <link name="base"/>
  <link name="link1"><inertial><origin xyz="0 0 -0.05"/><mass value="4"/></inertial></link>
  <joint name="joint1" type="revolute">
    <parent link="base"/><child link="link1"/><axis xyz="0 0 1"/>
    <origin xyz="0 0 0.333" rpy="0 0 0"/><limit lower="-2.8973" upper="2.8973" velocity="2.175"/>
  </joint>
  <link name="link2"><inertial><origin xyz="0 -0.03 0"/><mass value="1"/></inertial></link>
  <joint name="joint2" type="revolute">
    <parent link="link1"/><child link="link2"/><axis xyz="0 0 1"/>
    <origin xyz="0 0 0" rpy="-1.5707963267948966 0 0"/><limit lower="-1.7628" upper="1.7628" velocity="2.175"/>
  </joint>
  <link name="link3"><inertial><origin xyz="0.03 0.04 -0.07"/><mass value="3"/></inertial></link>
  <joint name="joint3" type="revolute">
    <parent link="link2"/><child link="link3"/><axis xyz="0 0 1"/>
    <origin xyz="0 -0.316 0" rpy="1.5707963267948966 0 0"/><limit lower="-2.8973" upper="2.8973" velocity="2.175"/>
  </joint>
  <link name="link4"><inertial><origin xyz="-0.05 0.1 0.03"/><mass value="3.5"/></inertial></link>
  <joint name="joint4" type="revolute">
    <parent link="link3"/><child link="link4"/><axis xyz="0 0 1"/>
    <origin xyz="0.0825 0 0" rpy="1.5707963267948966 0 0"/><limit lower="-3.0718" upper="-0.0698" velocity="2.175"/>
  </joint>
  <link name="link5"><inertial><origin xyz="0 0.04 -0.04"/><mass value="1.2"/></inertial></link>
  <joint name="joint5" type="revolute">
    <parent link="link4"/><child link="link5"/><axis xyz="0 0 1"/>
    <origin xyz="-0.0825 0.384 0" rpy="-1.5707963267948966 0 0"/><limit lower="-2.8973" upper="2.8973" velocity="2.61"/>
  </joint>
  <link name="link6"><inertial><origin xyz="0.06 0 0"/><mass value="1.6"/></inertial></link>
  <joint name="joint6" type="revolute">
    <parent link="link5"/><child link="link6"/><axis xyz="0 0 1"/>
    <origin xyz="0 0 0" rpy="1.5707963267948966 0 0"/><limit lower="-0.0175" upper="3.7525" velocity="2.61"/>
  </joint>
  <link name="link7"><inertial><origin xyz="0 0 0.1"/><mass value="1.4"/></inertial></link>
  <joint name="joint7" type="revolute">
    <parent link="link6"/><child link="link7"/><axis xyz="0 0 1"/>
    <origin xyz="0.088 0 0" rpy="1.5707963267948966 0 0"/><limit lower="-2.8973" upper="2.8973" velocity="2.61"/>
  </joint>
  <link name="tool"/>
  <joint name="flange" type="fixed">
    <parent link="link7"/><child link="tool"/><origin xyz="0 0 0.21"/>
  </joint>
</robot>
