#!/usr/bin/env bash
# Starts and stops a Spark Connect server for tests, with every port on 127.0.0.1.
#
#   spark-connect.sh start [--cluster]   prints the address; --cluster adds a master and two workers
#   spark-connect.sh stop
#
# Spark comes from SPARK_HOME, or else from the pyspark on PATH. Optional settings:
#   SPARK_CONNECT_PORT   15002 by default; a master takes the next port
#   TMPDIR               holds the folder of logs, process ids and tables, which each start empties
set -euo pipefail

readonly host=127.0.0.1
readonly port=${SPARK_CONNECT_PORT:-15002}
readonly state=${TMPDIR:-/tmp}/gsql-spark-connect-$(id -u)-$port
readonly patience=180 # seconds

fail() {
  echo "spark-connect.sh: $*" >&2
  exit 1
}

find_spark() {
  if [[ -z ${SPARK_HOME:-} ]]; then
    local pyspark
    pyspark=$(command -v pyspark) || fail "set SPARK_HOME, or put pyspark on PATH"
    SPARK_HOME=$("$(dirname "$pyspark")/python" -c 'import pyspark; print(pyspark.__path__[0])')
  fi
  [[ -x $SPARK_HOME/bin/spark-submit ]] || fail "there is no Spark in $SPARK_HOME"
  export SPARK_HOME
}

listening() { (: <"/dev/tcp/$host/$1") 2>/dev/null; }

# A process id may have been reused since it was saved, so the command must name our folder too.
running() { [[ $(ps -ww -o args= -p "$1") == *"$state"* ]]; }

# launch NAME COMMAND...
launch() {
  nohup "${@:2}" </dev/null >"$1.log" 2>&1 &
  echo $! >"$1.pid"
}

# await NAME PORT
await() {
  local deadline=$((SECONDS + patience))
  until listening "$2"; do
    if ! kill -0 "$(<"$1.pid")" 2>/dev/null || ((SECONDS > deadline)); then
      tail -n 20 "$1.log" >&2
      stop
      fail "the $1 did not start; its log is $state/$1.log"
    fi
    sleep 0.5
  done
}

start_cluster() {
  local worker
  local -x SPARK_DAEMON_MEMORY=256m
  local -x SPARK_DAEMON_JAVA_OPTS="-Dspark.master.rest.enabled=false -Dspark.local.dir=$state/scratch"
  launch master "$SPARK_HOME/bin/spark-class" org.apache.spark.deploy.master.Master \
    --host $host --port $((port + 1)) --webui-port 0
  await master $((port + 1))
  for worker in worker1 worker2; do
    launch $worker "$SPARK_HOME/bin/spark-class" org.apache.spark.deploy.worker.Worker \
      --host $host --webui-port 0 --cores 1 --memory 1g --work-dir "$state/$worker" "$1"
  done
}

start() {
  local master='local[2]'
  find_spark
  ! listening "$port" || fail "port $port is in use"
  stop
  rm -rf "$state"
  mkdir -m 700 "$state"
  cd "$state"
  export SPARK_LOCAL_IP=$host SPARK_LOCAL_HOSTNAME=$host SPARK_SCALA_VERSION=2.13
  if [[ $1 == --cluster ]]; then
    master=spark://$host:$((port + 1))
    start_cluster "$master"
  fi
  launch server "$SPARK_HOME/bin/spark-submit" --master "$master" --name gsql --driver-memory 2g \
    --class org.apache.spark.sql.connect.service.SparkConnectServer \
    --conf spark.connect.grpc.binding.address=$host \
    --conf spark.connect.grpc.binding.port="$port" \
    --conf spark.driver.host=$host \
    --conf spark.driver.bindAddress=$host \
    --conf spark.ui.enabled=false \
    --conf spark.log.level=WARN \
    --conf spark.local.dir="$state/scratch" \
    --conf spark.sql.warehouse.dir="$state/warehouse" \
    --conf spark.sql.session.timeZone=UTC \
    --conf spark.sql.shuffle.partitions=2 \
    spark-internal
  await server "$port"
  echo "sc://$host:$port"
}

stop() {
  local name pid
  for name in server worker1 worker2 master; do
    [[ -O $state/$name.pid ]] || continue
    pid=$(<"$state/$name.pid")
    if running "$pid"; then
      kill "$pid"
      local deadline=$((SECONDS + 30))
      while running "$pid"; do
        ((SECONDS < deadline)) || kill -KILL "$pid"
        sleep 0.2
      done
    fi
    rm "$state/$name.pid"
  done
}

case "$*" in
  start | "start --cluster") start "${2:-}" ;;
  stop) stop ;;
  *)
    echo "usage: spark-connect.sh start [--cluster] | stop" >&2
    exit 2
    ;;
esac
