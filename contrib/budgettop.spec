# build-package defines this, so that modules for several releases can be installed.
%global module slurm%{?slurm_release}
# A module must not hold back an upgrade of Slurm. budgettop ignores one that no longer fits.
%global __requires_exclude ^libslurm[.]so

Name:           budgettop
Version:        1.0.0
Release:        1%{?dist}
Summary:        Console for Slurm budgets in money
License:        GPL-2.0-or-later
Source0:        %{name}-%{version}.tar.gz
ExcludeArch:    %{ix86} %{arm}

BuildRequires:  gcc make pkgconfig
BuildRequires:  ncurses-devel libcurl-devel libcsv-devel slurm-devel
%if 0%{?suse_version}
BuildRequires:  cJSON-devel libinih-devel sqlite3-devel
%else
BuildRequires:  cjson-devel inih-devel sqlite-devel
%endif
# Loaded when they are first used, so rpm does not see them.
Requires:       libcurl.so.4()(64bit) libncursesw.so.6()(64bit) libsqlite3.so.0()(64bit)
Recommends:     %{name}-slurm

%description
budgettop shows each Slurm account's GrpTRESMins limit against its usage as
money, forecasts when it runs out, and changes it safely. It also checks and
designs billing weights, and prices job history on AWS and Azure.

%package %{module}
Summary:        budgettop's module for libslurm %{?slurm_release}
Requires:       %{name}%{?_isa} = %{version}-%{release}
Provides:       %{name}-slurm

%description %{module}
With this module, budgettop reads and changes a cluster through one release of
libslurm. Without one for the cluster's release, it needs slurmrestd.

%prep
%setup -q

%build
%configure
%make_build

%install
# The guides are listed below, with the other documents.
%make_install GUIDES=

%check
./budgettop --demo show >/dev/null

%files
%license COPYING
%doc README.md doc/*.md
%doc contrib/budgettop.conf contrib/login-message.sh contrib/sshd-budgettop.conf
%doc contrib/cli_filter.lua
%doc contrib/prometheus contrib/systemd contrib/budgettop-sync.cron
%{_prefix}/lib/systemd/system/budgettop-sync.*
%{_bindir}/budgettop
%{_datadir}/budgettop
%{_datadir}/bash-completion/completions/budgettop
%{_mandir}/man1/budgettop.1*
%{_mandir}/man5/budgettop*.5*
%{_mandir}/man7/budgettop.7*

%files %{module}
%{_prefix}/lib/budgettop

%changelog
* Fri Dec 25 2026 The budgettop authors <budgettop@example.org> - 1.0.0-1
- First release.
