# Makes cargo forget each member that the folder $1 last built from other contents.
# The file $2 has a line for each member: its name, a digest of what build scripts may read, and a
# digest of its sources.
set -eu
mkdir -p "$1/darner"
cd "$1"
while read -r name inputs sources; do
    built=
    [ ! -f "darner/$name" ] || read -r built <"darner/$name"
    [ "$built" != "$inputs $sources" ] || continue
    for unit in */.fingerprint/"$name"-???????????????? */*/.fingerprint/"$name"-????????????????; do
        if [ "${built% *}" != "$inputs" ]; then
            rm -rf "$unit"
        elif [ -d "$unit" ]; then
            find "$unit" -name 'dep-*' ! -name 'dep-build-script-*' -exec rm -f {} +
        fi
    done
    echo "$inputs $sources" >"darner/$name"
done <"$2"
