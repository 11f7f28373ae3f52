{
  "targets": [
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
    }
  ]
}
