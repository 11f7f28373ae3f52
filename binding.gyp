{
  "targets": [
    {
      "target_name": "pawl_reflex",
      "sources": [
        "native/addon/cdr.cpp",
        "native/addon/reflex.cpp",
        "native/addon/reflex_values.cpp",
        "native/cdr/messages.cpp",
        "native/reflex/chain.cpp",
        "native/reflex/fence.cpp",
        "native/reflex/follower.cpp",
        "native/reflex/gate.cpp",
        "native/reflex/gripper.cpp",
        "native/reflex/guard.cpp",
        "native/reflex/inverse.cpp",
        "native/reflex/memory.cpp",
        "native/reflex/reflex.cpp",
        "native/reflex/senses.cpp",
        "native/reflex/targets.cpp",
        "native/reflex/trajectory.cpp"
      ],
      "include_dirs": ["<!(node -p \"require('node-addon-api').include_dir\")"],
      "defines": ["NAPI_VERSION=8", "NAPI_CPP_EXCEPTIONS", "NODE_ADDON_API_CPP_EXCEPTIONS_ALL"],
      "cflags_cc!": ["-fno-exceptions"],
      "cflags_cc": ["-O3", "-ffp-contract=off", "-fno-math-errno", "-fvisibility=hidden"],
      "xcode_settings": {
        "GCC_ENABLE_CPP_EXCEPTIONS": "YES",
        "OTHER_CPLUSPLUSFLAGS": ["-ffp-contract=off"]
      }
    },
    {
      "target_name": "pawl_vision",
      "sources": [
        "native/addon/vision.cpp",
        "native/vision/corners.cpp",
        "native/vision/patch.cpp",
        "native/vision/plane.cpp",
        "native/vision/quality.cpp",
        "native/vision/resize.cpp",
        "native/vision/tracker.cpp"
      ],
      "include_dirs": ["<!(node -p \"require('node-addon-api').include_dir\")"],
      "defines": ["NAPI_VERSION=8", "NAPI_CPP_EXCEPTIONS", "NODE_ADDON_API_CPP_EXCEPTIONS_ALL"],
      "cflags_cc!": ["-fno-exceptions"],
      "cflags_cc": ["-O3", "-ffp-contract=off", "-fno-math-errno", "-Wno-psabi"],
      "xcode_settings": {
        "GCC_ENABLE_CPP_EXCEPTIONS": "YES",
        "OTHER_CPLUSPLUSFLAGS": ["-ffp-contract=off", "-Wno-psabi"]
      }
    },
    {
      "target_name": "pawl_notify",
      "sources": ["native/addon/notify.cpp"],
      "include_dirs": ["<!(node -p \"require('node-addon-api').include_dir\")"],
      "defines": ["NAPI_VERSION=8", "NAPI_CPP_EXCEPTIONS", "NODE_ADDON_API_CPP_EXCEPTIONS_ALL"],
      "cflags_cc!": ["-fno-exceptions"],
      "xcode_settings": { "GCC_ENABLE_CPP_EXCEPTIONS": "YES" }
    },
    {
      "target_name": "pawl_heap",
      "sources": ["native/addon/heap.cpp"],
      "include_dirs": ["<!(node -p \"require('node-addon-api').include_dir\")"],
      "defines": ["NAPI_VERSION=8", "NAPI_CPP_EXCEPTIONS", "NODE_ADDON_API_CPP_EXCEPTIONS_ALL"],
      "cflags_cc!": ["-fno-exceptions"],
      "xcode_settings": { "GCC_ENABLE_CPP_EXCEPTIONS": "YES" }
    }
  ]
}
