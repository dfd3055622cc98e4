# shellcheck shell=bash disable=SC2034
# What budgettop needs from the system, and how to install it. Sourced by the scripts.

build_packages=(gcc make pkgconf libc6-dev libncurses-dev libcjson-dev libcurl4-openssl-dev
    libinih-dev libcsv-dev libsqlite3-dev)
rpm_build_packages=(gcc make pkgconf-pkg-config ncurses-devel cjson-devel libcurl-devel
    inih-devel libcsv-devel sqlite-devel)
suse_build_packages=(gcc make pkg-config ncurses-devel cJSON-devel libcurl-devel
    libinih-devel libcsv-devel sqlite3-devel)
slurm_packages=(libslurm-dev slurm-client slurmctld slurmd slurmdbd slurmrestd
    slurm-wlm-jwt-plugin slurm-wlm-mysql-plugin munge)
# The -core packages of MariaDB bring its programs without setting up a service.
test_packages=(libcmocka-dev mariadb-server-core mariadb-client-core python3-pytest
    python3-pytest-xdist python3-pytest-timeout tmux ncurses-term openssl procps tzdata)
# Other people's programs that judge or package our output; not needed beside the other releases.
judge_packages=(prometheus asciinema btop man-db git build-essential debhelper rpm cpio
    msmtp python3-aiosmtpd openssh-client strace)
# Installing these would enable a service, so they are only unpacked.
unpacked_packages=(openssh-server)
lint_packages=(clang-format clang-tidy shellcheck black flake8 mypy lua-check)

die() {
    echo "${0##*/}: $*" >&2
    exit 1
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# The prefix of the Slurm on PATH; fails if there is none.
slurm_prefix() {
    local sinfo
    sinfo=$(command -v sinfo) || return
    sinfo=$(readlink -f "$sinfo")
    echo "${sinfo%/bin/sinfo}"
}

# The release, such as 24.11, of the Slurm whose headers are under a prefix.
slurm_release() {
    local number
    number=$(awk '$2 == "SLURM_VERSION_NUMBER" { print $3 }' "$1/include/slurm/slurm_version.h") &&
        printf '%02d.%02d\n' $((number >> 16)) $((number >> 8 & 255))
}

# Whether this machine has a Slurm that is not Debian's. Debian's packages would shadow it.
has_site_slurm() {
    local prefix
    prefix=$(slurm_prefix) || return
    [[ $(dpkg-query -S "$prefix/bin/sinfo" 2>/dev/null) != slurm-client:* ]]
}

# Runs a command while Debian's packages are forbidden to start or restart a service.
without_services() (
    policy=/usr/sbin/policy-rc.d
    if [[ -e $policy || -L $policy ]]; then
        as_root mv "$policy" "$policy.before-budgettop"
        trap 'as_root mv "$policy.before-budgettop" "$policy"' EXIT
    else
        trap 'as_root rm -f "$policy"' EXIT
    fi
    printf '#!/bin/sh\nexit 101\n' | as_root tee "$policy" >/dev/null
    as_root chmod 755 "$policy"
    as_root env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 "$@"
)

# Installs those of the named packages that are missing, and removes nothing.
apt_install() {
    local package missing=()
    for package; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    echo "Installing ${missing[*]}" >&2
    as_root apt-get update -qq >&2
    without_services apt-get install -y -qq --no-install-recommends --no-remove \
        -o DPkg::Lock::Timeout=600 "${missing[@]}" >/dev/null
}

# Unpacks each package in /var/cache/budgettop-test/NAME, and installs only its libraries. Needs root.
apt_unpack() {
    local package folder libraries
    for package; do
        folder=/var/cache/budgettop-test/$package
        [[ ! -d $folder ]] || continue
        echo "Unpacking $package in $folder" >&2
        apt-get update -qq >&2
        mapfile -t libraries < <(LC_ALL=C apt-cache depends "$package" |
            awk '$1 == "Depends:" && $2 ~ /^lib/ { print $2 }')
        apt_install "${libraries[@]}"
        rm -rf "$folder.partial"
        install -d -o _apt "$folder.partial"
        env -C "$folder.partial" apt-get download -qq "$package"
        dpkg-deb --extract "$folder.partial"/*.deb "$folder.partial/files"
        mv "$folder.partial/files" "$folder"
        rm -r "$folder.partial"
    done
}

# With dnf or zypper, whichever the machine has.
rpm_install() {
    local package
    for package; do
        rpm -q "$package" >/dev/null || rpm -q --whatprovides "$package" >/dev/null || break
        shift
    done
    (($#)) || return 0
    if command -v zypper >/dev/null; then
        as_root zypper --non-interactive install --no-recommends "$@"
    else
        as_root dnf install -y "$@"
    fi
}
