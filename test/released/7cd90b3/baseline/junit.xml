<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="3" failures="2" errors="0" skipped="0">
  <testsuite name="mlir-shrink" time="3.3" tests="3" failures="2" errors="0" skipped="0">
    <testcase classname="mlir-shrink" name="models/a.mlir">
      <failure message="vmvx: cannot fuse (bugs/fuse-e85f362d)&#xA;vmvx: bad layout (bugs/bad-layout-b562ee6a)" type="diagnostic"/>
    </testcase>
    <testcase classname="mlir-shrink" name="models/c.mlir">
      <failure message="vmvx: bad layout (bugs/bad-layout-b562ee6a)" type="diagnostic"/>
    </testcase>
    <testcase classname="mlir-shrink" name="models/good.mlir"/>
  </testsuite>
</testsuites>