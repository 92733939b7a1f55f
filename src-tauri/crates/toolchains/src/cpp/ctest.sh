# Makes $1 a folder in which CTest finds the tests of the file $2, and the project's settings from
# the build folder $3. There it runs the other arguments, which may start with variables.
mkdir -p "$1" && cd "$1" && cp "$2" CTestTestfile.cmake || exit
[ ! -f "$3/CTestCustom.cmake" ] || cp "$3/CTestCustom.cmake" .
shift 3
exec env "$@"
