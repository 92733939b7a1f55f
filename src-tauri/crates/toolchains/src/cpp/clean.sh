# Removes what tests wrote into the build folder $1, so that no run meets the files of another.
# Then it runs the other arguments.
(
    cd "$1" && [ -f darner/files ] || exit 0
    find . | LC_ALL=C sort | LC_ALL=C comm -23 - darner/files | tr '\n' '\0' | xargs -0 rm -rf
)
shift
exec "$@"
