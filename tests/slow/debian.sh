#!/usr/bin/env bash
# the Debian package in a minimal root: install, run, build against it, upgrade and purge
# Needs: build-essential debhelper debootstrap git
# shellcheck source=tests/slow/support/common.sh
source "$(dirname "$0")/support/common.sh"
source "$ROOT/tests/slow/support/root.sh"

copy_checkout "$WORK/checkout"
cd "$WORK/checkout"
DEB_BUILD_OPTIONS="nocheck noautodbgsym" dpkg-buildpackage --build=binary --no-sign
cd "$WORK"
make_root root
cp npud_*.deb root/root/old.deb
install_in_root root /root/old.deb

version=$(dpkg-deb --field root/root/old.deb Version)
job=/usr/share/doc/npud/examples/vector_add/job.yaml
expect "^npuctl $version\$" in_root root 'npuctl --version'
expect '^ok: ' in_root root "npuctl run $job"
for file in lib/systemd/system/npud.{service,socket} etc/npud/npud.yaml \
    usr/share/man/{man1/npuctl.1,man8/npud.8}.gz usr/share/bash-completion/completions/npuctl; do
    [[ -f root/$file ]] || fail "/$file is missing"
done
[[ -L root/etc/systemd/system/sockets.target.wants/npud.socket ]] || fail "the socket is not enabled"

# No systemd runs in a root, so the daemon is started as its unit would start it.
through_the_service() {
    in_root root "
        install -d -o npud /run/npud /var/cache/npud
        setpriv --reuid npud --regid npud --init-groups npud --config /etc/npud/npud.yaml \
            --cache-dir /var/cache/npud &
        until [[ -S /run/npud/npud.sock ]]; do kill -0 \$!; sleep 0.1; done
        npuctl run $job
        kill \$!
        wait \$!"
}
echo "# the administrator's" >>root/etc/npud/npud.yaml
expect 'cache miss' through_the_service

dpkg-deb --raw-extract root/root/old.deb new
sed -i "s/^Version: .*/Version: $version+1/" new/DEBIAN/control
dpkg-deb -Z none --build new root/root/new.deb
install_in_root root /root/new.deb
expect "^npud\s$version\+1" in_root root 'dpkg-query --show npud'
expect "the administrator's" cat root/etc/npud/npud.yaml
expect 'cache hit' through_the_service

install_in_root root gcc libc6-dev pkgconf
# shellcheck disable=SC2016 # for the root's shell
expect 'sums are right' in_root root 'cd
    gcc /usr/share/doc/npud/examples/vector_add.c $(pkg-config --cflags --libs npuclient)
    ./a.out'

in_root root 'dpkg --purge npud'
[[ ! -e root/etc/npud && ! -e root/var/cache/npud ]] || fail "a purge leaves settings or cache"
