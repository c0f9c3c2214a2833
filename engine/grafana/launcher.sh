#!/bin/sh
# Grafana runs this file as a plugin's executable, with next to no environment. It becomes Node, with the settings that
# Node reads only as it starts.

bundle="${0%/*}/@BUNDLE@"
carried="${0%/*}/@NODE@"
section='under [plugin.@ID@] in grafana.ini'
fault=
flags=

# Succeeds for a Node that can run the bundle. Otherwise it sets `cause`.
is_fit() {
  if ! said=$("$1" --version 2>&1 </dev/null); then
    cause="does not run on this $(uname -sm) machine: ${said:-it said nothing}"
    return 1
  fi
  # The loader's warnings come first.
  version=$(printf '%s\n' "$said" | tail -n 1)
  case $version in
  v[2-9][0-9].* | v[1-9][0-9][0-9].*) return 0 ;;
  v[0-9]*.*) cause="is Node $version, and Weir needs 20 or later" ;;
  *) cause='is not Node' ;;
  esac
  return 1
}

carried_is_fit() {
  if [ ! -e "$carried" ]; then
    cause='is missing. Unpack the zip again'
    return 1
  fi
  # Some tools that unpack or copy a folder drop its run bits.
  if [ ! -x "$carried" ] && ! { chmod +x "$carried" 2>/dev/null && [ -x "$carried" ]; }; then
    cause="may not be run. Give $carried its run bit, on a disk that is not mounted noexec"
    return 1
  fi
  is_fit "$carried" && return
  cause="$cause. Install a zip that was built for this system and its C library"
  return 1
}

# Grafana never retries a plugin that fails to shake hands, and does not boot if that plugin is provisioned. So with no
# Node at all, this names a socket that cannot exist. Grafana starts the launcher again when it ends.
stand_in() {
  printf '{"@level":"error","@message":"%s"}\n' "$(printf '%s' "$fault" | tr '"\\[:cntrl:]' "'/[ *]")" >&2
  [ -n "$grafana_plugin_type" ] || exit 1
  echo '1|2|unix|/dev/null/weir|grpc'
  exec sleep 60
}

if [ -n "$GF_PLUGIN_HEAP_MB" ]; then
  case $GF_PLUGIN_HEAP_MB in
  *[!0-9]* | ???????*) ;;
  *) [ "$GF_PLUGIN_HEAP_MB" -ge 128 ] && flags="--max-old-space-size=$GF_PLUGIN_HEAP_MB" ;;
  esac
  [ -n "$flags" ] || fault="heap_mb must be a number of MiB from 128 to 999999, not $GF_PLUGIN_HEAP_MB. Correct it $section."
fi

if [ -n "$GF_PLUGIN_CA_FILE" ]; then
  # Node itself would only warn, at a level that Grafana does not log.
  if [ -z "${GF_PLUGIN_CA_FILE%%/*}" ] && grep -qs -- '-----BEGIN CERTIFICATE-----' "$GF_PLUGIN_CA_FILE"; then
    export NODE_EXTRA_CA_CERTS="$GF_PLUGIN_CA_FILE"
  else
    fault="ca_file must be the absolute path of PEM certificates that Grafana's user can read, not $GF_PLUGIN_CA_FILE. Correct it $section."
  fi
fi

node=$carried
if [ -z "$GF_PLUGIN_NODE_PATH" ]; then
  if ! carried_is_fit; then
    fault="The plugin's own Node, for @PLATFORM@, $cause, or set node_path $section."
    stand_in
  fi
elif is_fit "$GF_PLUGIN_NODE_PATH"; then
  node=$GF_PLUGIN_NODE_PATH
else
  fault="node_path, $GF_PLUGIN_NODE_PATH, $cause. Correct or remove it $section."
  carried_is_fit || stand_in
fi

# Given a fault, the backend does nothing but tell it, on the pages too.
WEIR_LAUNCH_FAULT=$fault exec "$node" $flags "$bundle"
