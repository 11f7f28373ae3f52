<?xml version="1.0"?>
<!-- Five joints with about an SO-101's lengths and ranges. -->
<robot name="so101">
  <link name="base"/><link name="shoulder"/><link name="upper"/><link name="lower"/><link name="wrist"/>
  <link name="hand"/><link name="tool"/>
  <joint name="shoulder_pan" type="revolute">
    <parent link="base"/><child link="shoulder"/><origin xyz="0.04 0 0.06"/><axis xyz="0 0 -1"/>
    <limit lower="-1.9" upper="1.9" velocity="10" effort="3"/>
  </joint>
  <joint name="shoulder_lift" type="revolute">
    <parent link="shoulder"/><child link="upper"/><origin xyz="0.03 0 0.055"/><axis xyz="0 1 0"/>
    <limit lower="-1.75" upper="1.75" velocity="10" effort="3"/>
  </joint>
  <joint name="elbow_flex" type="revolute">
    <parent link="upper"/><child link="lower"/><origin xyz="0.028 0 0.113"/><axis xyz="0 1 0"/>
    <limit lower="-1.69" upper="1.69" velocity="10" effort="3"/>
  </joint>
  <joint name="wrist_flex" type="revolute">
    <parent link="lower"/><child link="wrist"/><origin xyz="0.135 0 0.005"/><axis xyz="0 1 0"/>
    <limit lower="-1.66" upper="1.66" velocity="10" effort="3"/>
  </joint>
  <joint name="wrist_roll" type="revolute">
    <parent link="wrist"/><child link="hand"/><origin xyz="0.061 0 0"/><axis xyz="-1 0 0"/>
    <limit lower="-2.74" upper="2.84" velocity="10" effort="3"/>
  </joint>
  <joint name="fingertips" type="fixed">
    <parent link="hand"/><child link="tool"/><origin xyz="0.098 0 0" rpy="0 1.5708 0"/>
  </joint>
</robot>
