#!/bin/bash
# Runs like booted.sh. Upgrades the first release's package while events arrive, and then goes back.
# shellcheck source=tests/install/checks.sh
source /proof/checks.sh
trap '(($? == 0)) || journalctl --no-pager --lines=40 --unit=ukebako; sleep 1' EXIT

data=/var/lib/ukebako
has_run() { [[ $(sort --unique $data/runs | wc -l) == "$1" && $(wc -l <$data/runs) == "$1" ]]; }

dpkg --install /proof/released/*.deb >/dev/null
released=$(ukebako --version)
# shellcheck disable=SC2016  # for the command's shell
add_command count sh -c 'echo $UKEBAKO_MESSAGE_ID >>'$data/runs
systemctl reload ukebako
ukebako send github >/dev/null
eventually has_events 1 status:succeeded
ukebako pause count >/dev/null
ukebako send github >/dev/null
settings=$(sha256sum /etc/ukebako/*)
ok "$released has delivered one event, and holds another"

sent=$(send_during dpkg --install /proof/*.deb)
[[ $(ukebako --version) != "$released" && $(sha256sum /etc/ukebako/*) == "$settings" ]]
cmp "/proc/$(systemctl show --value --property=MainPID ukebako)/exe" /usr/bin/ukebako
has_run 1
ukebako resume count >/dev/null
eventually has_events $((2 + sent)) status:succeeded
has_run $((2 + sent))
ukebako doctor
data_is_the_services
ok "the upgrade to $(ukebako --version) refused none of $sent events, kept the pause, and ran each once"

systemctl stop ukebako.socket ukebako-admin.socket ukebako
ukebako restore $data/ukebako.db.v1 >/dev/null
dpkg --install /proof/released/*.deb &>/dev/null
systemctl start ukebako
[[ $(ukebako --version) == "$released" ]]
has_events 1 status:succeeded
ukebako send github >/dev/null
ok 'the copy from before the migration lets the older package run again'
echo "Proved under $(systemctl --version | sed -n 1p)"
