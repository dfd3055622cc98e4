Name:           budgettop
Version:        1.0.0
Release:        1%{?dist}
Summary:        Console for Slurm budgets in money
License:        GPL-2.0-or-later
Source0:        %{name}-%{version}.tar.gz
ExcludeArch:    %{ix86} %{arm}

BuildRequires:  gcc make pkgconfig
BuildRequires:  ncurses-devel cjson-devel libcurl-devel inih-devel libcsv-devel sqlite-devel
BuildRequires:  slurm-devel

%description
budgettop shows each Slurm account's GrpTRESMins limit against its usage as
money, forecasts when it runs out, and changes it safely. It also checks and
designs billing weights, and prices job history on AWS and Azure.

%prep
%setup -q

%build
%configure
%make_build

%install
%make_install

%check
./budgettop --demo show >/dev/null

%files
%license COPYING
%doc README.md doc/*.md
%doc contrib/budgettop.conf contrib/login-message.sh contrib/sshd-budgettop.conf
%doc contrib/prometheus contrib/systemd contrib/budgettop-sync.cron
%{_prefix}/lib/systemd/system/budgettop-sync.*
%{_bindir}/budgettop
%{_datadir}/budgettop
%{_datadir}/bash-completion/completions/budgettop
%{_mandir}/man1/budgettop.1*
%{_mandir}/man5/budgettop.conf.5*

%changelog
* Fri Dec 25 2026 The budgettop authors <budgettop@example.org> - 1.0.0-1
- First release.
