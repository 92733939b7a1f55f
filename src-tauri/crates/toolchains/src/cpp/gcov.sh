# Prints the lines of files under $1 that were run, from the counts in each folder under $2, and
# removes those counts. The other arguments are the command for gcov.
root=$1
cd "$2" || exit
shift 2
for run in *; do
    echo "run $run"
    # gcov wants the compiler's notes beside the counts.
    find "$run" -name '*.gcda' | while IFS= read -r counts; do
        notes=${counts#"$run"}
        ln -s "${notes%.gcda}.gcno" "${counts%.gcda}.gcno"
    done
    find "$run" -name '*.gcda' -exec "$@" -t -r -s "$root" {} + 2>/dev/null | awk -F: '
        $3 == "Source" && $2 + 0 == 0 { print "file " substr($0, index($0, "Source:") + 7) }
        $1 + 0 > 0 && $2 + 0 > 0 { print $2 + 0 }'
    rm -rf "$run"
done
