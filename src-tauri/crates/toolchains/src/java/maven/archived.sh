# Runs the command after $1, with Maven's classes mapped from the archive $1. The first run that
# may write there makes it. The JVM checks each archived class against its jar.
archive=$1
shift
# Some options end a JVM that makes an archive, or that is given a second collector.
[ -z "$JAVA_TOOL_OPTIONS$JDK_JAVA_OPTIONS$_JAVA_OPTIONS" ] || exec "$@"
case $MAVEN_OPTS in *GC* | *agent* | *[Ss]hare* | *module*) exec "$@" ;; esac
MAVEN_OPTS="$MAVEN_OPTS -XX:+UseSerialGC -Xlog:disable"
[ ! -f "$archive" ] || MAVEN_OPTS="$MAVEN_OPTS -XX:SharedArchiveFile=$archive" exec "$@"
mkdir "$archive.begun" 2>/dev/null || exec "$@"
MAVEN_OPTS="$MAVEN_OPTS -XX:ArchiveClassesAtExit=$archive.new" "$@" || exit
mv "$archive.new" "$archive" 2>/dev/null || true
