# Configures and builds the project in the folder $2, past any error. $1 is clean.sh.
# $3 is a digest: when it changes, nothing is kept. The file $4 has a digest and a path for each
# source file. The other arguments are for CMake.
set -eu
clean=$1 build=$2 setup=$3 sources=$4
state=$build/darner
shift 4

# The build tool goes by dates, so a changed file must be newer than the last build.
dates_show_the_changes() {
    grep -vxFf "$state/sources" "$sources" | cut -f 2- | while IFS= read -r file; do
        [ -n "$(find "$file" -newer "$state/sources")" ] || exit 1
    done
}

# A custom command or an external project may read a source without saying so.
remove_generated_files() {
    if [ -f build.ninja ]; then
        ninja -t targets rule CUSTOM_COMMAND
    elif [ -f CMakeFiles/CMakeRuleHashes.txt ]; then
        sed -n 's/^[0-9a-f]\{32\} //p' CMakeFiles/CMakeRuleHashes.txt
    fi | grep -v '^/\|^\.\./' | while IFS= read -r file; do
        [ -d "$file" ] || rm -f "./$file"
    done
}

# The programs of tests that are not a part of `all`. Once built, they no longer show as missing.
other_targets() {
    ctest -N -V 2>&1 | sed -n 's/_NOT_BUILT.*//; s/^Could not find executable //p' | while IFS= read -r file; do
        name=$(basename "$file")
        ! grep -qs "^	\"name\" : \"$name\"" .cmake/api/v1/reply/target-*.json || echo "$name"
    done >>darner/targets
    sort -u darner/targets
}

build() {
    if [ -f build.ninja ]; then
        cmake --build . "$@" -- -k 0
    else
        cmake --build . "$@" -- -k
    fi
}

sh "$clean" "$build" true
if [ "$(cat "$state/setup" 2>/dev/null)" != "$setup" ] || ! dates_show_the_changes; then
    find "$build/." -mindepth 1 -delete
elif ! cmp -s "$state/sources" "$sources"; then
    (cd "$build" && remove_generated_files)
fi
mkdir -p "$state" "$build/.cmake/api/v1/query"
rm -f "$state/setup" "$state/files"
: >"$build/.cmake/api/v1/query/codemodel-v2"
cat "$sources" >"$state/sources"

# Every time, since it may read any file, and write into the tree, which does not last.
cmake -S . -B "$build" --no-warn-unused-cli -Wno-dev -Wno-deprecated "$@"
echo "$setup" >"$state/setup"

cd "$build"
trap 'touch darner/sources darner/files; find . | LC_ALL=C sort >darner/files' EXIT
build
targets=$(other_targets)
# shellcheck disable=SC2086
[ -z "$targets" ] || build --target $targets
