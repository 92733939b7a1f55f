#!/bin/sh
# Fills the local Maven repository with what the Java tests build with, and installs Gradle.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
pmd=org.apache.maven.plugins:maven-pmd-plugin:3.28.0
gradle=9.3.1

stamp=$(cat "$here/java.sh" "$here/java/shop/pom.xml" | cksum)
if [ ! -d "$HOME/.m2/repository/junit" ] || [ "$stamp" != "$(cat "$TOOLS/maven.stamp" 2>/dev/null)" ]; then
    copy=$(mktemp -d)
    trap 'rm -rf "$copy"' EXIT
    cp -R "$here/java/shop/." "$copy"
    mvn --batch-mode --quiet --file "$copy" -DlinkXRef=false -Dtest='*#smallOrdersPay' test "$pmd:pmd"
    echo "$stamp" >"$TOOLS/maven.stamp"
fi

mkdir -p "$TOOLS/bin"
if command -v micromamba >/dev/null; then
    [ -x "$TOOLS/gradle-$gradle/bin/gradle" ] ||
        micromamba create --quiet --yes --no-deps --prefix "$TOOLS/gradle-$gradle" -c conda-forge "gradle=$gradle"
    ln -sf "../gradle-$gradle/bin/gradle" "$TOOLS/bin/gradle"
elif ! command -v gradle >/dev/null; then
    echo "The Gradle test needs Gradle $gradle on PATH, or micromamba to install it." >&2
    exit 1
fi
