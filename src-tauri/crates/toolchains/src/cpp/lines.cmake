# Line tables place crashes and the linker's errors. They change no code.
add_compile_options(
  "$<$<OR:$<COMPILE_LANG_AND_ID:C,GNU,Clang,AppleClang>,$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang>>:-g1>")
