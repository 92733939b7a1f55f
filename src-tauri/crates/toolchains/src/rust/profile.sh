# Runs the test program $5, with the arguments after it, in the folder $4. Exits as it does, and
# writes the lines that ran to $3.lcov. $1 is llvm-profdata and $2 is llvm-cov. DARNER_OBJECTS names,
# one a line, the programs that a test may start.
profdata=$1 cov=$2 profile=$3
cd "$4" || exit
shift 4
rm -rf "$profile"
mkdir "$profile"
LLVM_PROFILE_FILE="$profile/%p-%m.profraw" "$@"
status=$?
set -- "$1"
while read -r object; do
    [ -z "$object" ] || set -- "$@" -object "$object"
done <<END
$DARNER_OBJECTS
END
"$profdata" merge -sparse -o "$profile/merged" "$profile"/*.profraw &&
    "$cov" export -format=lcov -skip-functions -instr-profile="$profile/merged" "$@" |
    grep -v '^DA:.*,0$' >"$profile.lcov"
exit "$status"
