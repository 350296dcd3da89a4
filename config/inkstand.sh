#!/bin/sh
# The `inkstand` command of an installed appliance. It uses the appliance's settings.
export INKSTAND_CONFIG="${INKSTAND_CONFIG:-/etc/inkstand/inkstand.toml}"

if [ "${1:-}" = tablet ]; then
    shift
    exec /opt/inkstand/bin/inkstand-tablet "$@"
fi

# A file that root made in the store would be closed to the daemon, so these run as its user.
# Those that take a path keep root's reach, since a backup's disk may know other user numbers.
if [ "$(id -u)" -eq 0 ]; then
    case "${1:-}" in
    doctor | list | log | recheck | scan | serve | user) reach=-all ;;
    backup | restore | search | verify) reach=+dac_override ;;
    *) exec /opt/inkstand/bin/inkstand "$@" ;;
    esac
    HOME=/var/lib exec setpriv --reuid inkstand --regid inkstand --init-groups \
        --inh-caps "$reach" --ambient-caps "$reach" /opt/inkstand/bin/inkstand "$@"
fi
exec /opt/inkstand/bin/inkstand "$@"
