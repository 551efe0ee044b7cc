# Functions shared by the launchers, which must set $project_root.

exit_with_error() {
  echo "roses: $1" >&2
  exit 2
}

is_jar_stale() {
  [ ! -f "$jar" ] ||
    [ -n "$(find "$project_root/pom.xml" "$project_root"/roses-*/pom.xml "$project_root"/roses-*/src/main -newer "$jar" \
      ! -path "$project_root/$excluded_bench/*" ! -path "$project_root/$excluded_cluster/*" | head -n 1)" ]
}

# A lock serializes builds. If the owner of the lock has exited, the lock and the possibly incomplete jar are removed.
build_jar() {
  command -v mvn >/dev/null 2>&1 || exit_with_error "building requires Maven, but mvn is not on the PATH."
  mkdir -p "$project_root/target" || exit_with_error "cannot build the jar: $project_root is not writable."
  lock_file=$project_root/target/build.lock
  until ln -s "$$" "$lock_file" 2>/dev/null; do
    if kill -0 "$(readlink "$lock_file")" 2>/dev/null; then
      sleep 1
    elif [ -L "$lock_file" ]; then
      rm -f "$lock_file" "$jar" || exit_with_error "cannot remove $lock_file."
    elif [ ! -w "$project_root/target" ]; then
      exit_with_error "cannot build the jar: $project_root/target is not writable."
    fi
  done
  if is_jar_stale; then
    echo "Building ROSES. The first build takes a minute or two." >&2
    log_file=$project_root/target/build.log
    touch "$project_root/target/build.started"
    # Only the "full" profile packages roses-cluster.jar and roses-bench.jar.
    if ! (cd "$project_root" && mvn -B -q -Pfull -DskipTests -pl "$module" -am package) >"$log_file" 2>&1 </dev/null; then
      rm -f "$lock_file"
      tail -n 30 "$log_file" >&2
      exit_with_error "the build failed. It requires JDK 25 and Maven 3.10 or newer. The full log is in $log_file"
    fi
    # Backdate the jar to the start of the build, so that an edit during the build makes it stale.
    touch -r "$project_root/target/build.started" "$jar"
  fi
  rm -f "$lock_file"
}

# Creates an AOT cache of the classes and the method profiles of a training run. A JVM that cannot use the cache ignores it.
create_aot_cache() {
  aot_cache=${jar%.jar}.aot
  if [ -w "${jar%/*}" ] && [ -z "$(find "$aot_cache" -newer "$jar" 2>/dev/null)" ]; then
    "$java" "$compact_headers_option" "-XX:AOTCacheOutput=$aot_cache.$$" "-Droses.home=$project_root" -jar "$jar" \
      train "$project_root/examples/tour.roses" >/dev/null 2>&1 </dev/null || true
    mv -f "$aot_cache.$$" "$aot_cache" 2>/dev/null || touch "$aot_cache"
  fi
}

# launch_jar MODULE JAR ARGUMENT...
launch_jar() {
  module=$1
  jar=$project_root/$1/target/$2
  shift 2
  # Changes to these modules do not make the jar stale.
  excluded_bench=roses-bench
  [ "$module" != roses-bench ] || excluded_bench=none
  excluded_cluster=none
  [ "$module" != roses-server ] || excluded_cluster=roses-cluster
  java=${JAVA_HOME:+$JAVA_HOME/bin/}java
  command -v "$java" >/dev/null 2>&1 || exit_with_error "JDK 25 or newer is required, but $java was not found."
  if [ -L "$project_root/target/build.lock" ] || is_jar_stale; then build_jar; fi
  # Cron sets no locale, and Java then cannot open a file whose name is not ASCII.
  case ${LC_ALL:-${LC_CTYPE:-${LANG:-C}}} in C | POSIX) export LC_ALL=C.UTF-8 ;; esac
  # Matching is bound by memory latency, which huge pages reduce.
  if grep -qs -e '\[always\]' -e '\[madvise\]' /sys/kernel/mm/transparent_hugepage/enabled; then
    JAVA_OPTS="-XX:+UseTransparentHugePages ${JAVA_OPTS:-}"
  fi
  # Feeds consist mostly of small objects, so compact headers save memory.
  compact_headers_option=-XX:+UseCompactObjectHeaders
  JAVA_OPTS="$compact_headers_option ${JAVA_OPTS:-}"
  # A benchmark shares its JVM with the peer, which these settings could slow down.
  if [ "$module" != roses-bench ]; then
    # With less inlining, the JIT compiler needs half the CPU time for code that is as fast.
    JAVA_OPTS="-XX:FreqInlineSize=100 -XX:InlineSmallCode=700 -XX:MaxInlineLevel=8 $JAVA_OPTS"
    # By default the heap grows to several times the live data. Options that size the heap take precedence.
    case $JAVA_OPTS in
      *-Xm[nx]* | *NewSize=* | *HeapSize=*) ;;
      *) JAVA_OPTS="-XX:GCTimeRatio=1 -XX:MinHeapFreeRatio=25 -XX:MaxNewSize=160m -XX:SurvivorRatio=4 -XX:TargetSurvivorRatio=90 $JAVA_OPTS" ;;
    esac
    export MALLOC_ARENA_MAX="${MALLOC_ARENA_MAX:-2}"
  fi
  [ ! -t 2 ] || JAVA_OPTS="-Droses.terminal=true ${JAVA_OPTS:-}"
  set -- "-Droses.home=$project_root" -jar "$jar" "$@"
  if [ "$module" = roses-server ]; then
    create_aot_cache
    [ ! -s "$aot_cache" ] || set -- "-XX:AOTCache=$aot_cache" -Xlog:disable "$@"
  fi
  # shellcheck disable=SC2086 # JAVA_OPTS is a list of words.
  exec "$java" ${JAVA_OPTS:-} "$@"
}
