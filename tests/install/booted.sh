#!/bin/bash
# Runs as root in a virtual machine, under a real systemd. Its last line starts with "Proved".
# shellcheck source=tests/install/checks.sh
source /proof/checks.sh
trap '(($? == 0)) || journalctl --no-pager --lines=40 --unit=ukebako; sleep 1' EXIT
export SYSTEMD_PAGER='' SYSTEMD_COLORS=0

property() { systemctl show --value --property="$1" ukebako; }
logged() { [[ $(journalctl --quiet --unit=ukebako "${@:2}") == *"$1"* ]]; }
has_restarted() { [[ $(property NRestarts) == "$1" && $(property SubState) == running ]]; }
drop_in() {
  mkdir -p "/etc/systemd/system/$1.d"
  cat >"/etc/systemd/system/$1.d/$2.conf"
  systemctl daemon-reload
}

dpkg --install /proof/*.deb >/dev/null
systemctl --quiet is-active ukebako
systemctl --quiet is-enabled ukebako
ukebako send github >/dev/null
eventually has_events 1 status:succeeded
ukebako doctor
ok 'the package starts the service, which receives an event'

cp "$config" /proof/good.toml
echo 'colour = "red"' >>"$config"
not systemctl reload ukebako 2>/dev/null
eventually logged 'Not reloaded' --priority=warning
cp /proof/good.toml "$config"
systemctl reload ukebako
has_restarted 0
ok 'a faulty file fails the reload, with its priority in the journal, and the service goes on'

restart_and_upgrade() {
  for _ in 1 2 3; do systemctl restart ukebako || return; done
  dpkg --install /proof/*.deb
}
first=$(property MainPID)
sent=$(send_during restart_and_upgrade)
events=$((1 + sent))
[[ $(property MainPID) != "$first" ]]
eventually has_events $events status:succeeded
ok "three restarts and an upgrade refused none of $sent events"

drop_in ukebako.service watchdog <<<$'[Service]\nWatchdogSec=8s'
systemctl restart ukebako
sleep 20
has_restarted 0
kill -STOP "$(property MainPID)"
eventually has_restarted 1
kill -KILL "$(property MainPID)"
eventually has_restarted 2
rm /etc/systemd/system/ukebako.service.d/watchdog.conf
ok 'the watchdog is fed, and a server that hangs or dies is started again'

examples=/usr/share/doc/ukebako/examples
install -d -o ukebako /srv/site
printf '[Service]\nExecStart=sleep infinity\n' |
  tee /etc/systemd/system/{site,other}.service >/dev/null
cat >/srv/site/deploy.sh <<'SCRIPT'
#!/bin/sh -e
node -e 'fs.writeFileSync("/srv/site/index.html", Object.keys(os.networkInterfaces()).join())'
systemctl restart site
! systemctl restart other
SCRIPT
chmod +x /srv/site/deploy.sh
add_command deploy /srv/site/deploy.sh
systemctl daemon-reload
systemctl restart ukebako
ukebako send github >/dev/null
eventually has_events 1 status:failed
[[ ! -e /srv/site/index.html ]]
cp $examples/deploy.rules /etc/polkit-1/rules.d
drop_in ukebako.service deploy <$examples/deploy.conf
systemctl restart ukebako
ukebako retry --query status:failed >/dev/null
eventually has_events $((++events)) status:succeeded
[[ $(stat --format=%a /srv/site/index.html) == 644 ]]
systemctl --quiet is-active site
ok 'a deploy script is confined, and with the drop-in runs Node.js, writes and restarts a service'

cp /proof/good.toml "$config"
(cd /etc/ukebako && openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc \
  -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1 \
  -out cert.pem -keyout key.pem 2>/dev/null && chown ukebako cert.pem key.pem)
https='listen = "0.0.0.0:443"\ntls_cert = "cert.pem"\ntls_key = "key.pem"'
sed -i "s/^listen = .127.0.0.1:8470.*/$https/" "$config"
printf '\n[sources.other]\nprovider = "token"\nsecret = { credential = "other" }\n' >>"$config"
install -m 0600 <(echo only-root-can-read-this-file) /etc/other.secret
drop_in ukebako.service credential <<<$'[Service]\nLoadCredential=other:/etc/other.secret'
drop_in ukebako.socket port <<<$'[Socket]\nListenStream=\nListenStream=0.0.0.0:443'
systemctl restart ukebako.socket ukebako
systemctl reload ukebako
curl --silent --show-error --fail --cacert /etc/ukebako/cert.pem --data '{}' --output /dev/null \
  --oauth2-bearer "$(</etc/other.secret)" https://127.0.0.1/webhooks/other
grep -qE '^CapEff:\s+0+$' "/proc/$(property MainPID)/status"
ok 'it serves HTTPS on port 443 with no privilege, and reads a secret from LoadCredential'

ukebako backup /var/backups/ukebako/proof.db >/dev/null
systemctl stop ukebako.socket ukebako-admin.socket ukebako
[[ $(property Result) == success ]]
ukebako restore /var/backups/ukebako/proof.db >/dev/null
systemctl start ukebako
data_is_the_services
ok "root's backup and restore leave nothing that the service cannot use"

dpkg --remove ukebako >/dev/null
not systemctl --quiet is-active ukebako ukebako.socket ukebako-admin.socket
dpkg --install /proof/*.deb >/dev/null
systemctl --quiet is-active ukebako
has_events $events status:succeeded
ok 'removing stops it, and installing again brings it back with its events'
cp /proof/good.toml "$config"
rm -r /etc/systemd/system/ukebako.{socket,service}.d
systemctl daemon-reload
systemctl restart ukebako.socket ukebako
/proof/https.sh
echo "Proved under $(systemctl --version | sed -n 1p)"
