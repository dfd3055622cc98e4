dnl After a change here or in m4/, run "autoconf && autoheader" and commit the result.
AC_PREREQ([2.69])
AC_INIT([budgettop], [1.0.0])
AC_CONFIG_SRCDIR([m4/slurm_features.m4])
AC_CONFIG_HEADERS([autoconfig.h])
m4_include([m4/slurm_features.m4])

dnl Prices belong to the site, not to one installation, so the prefix does not move them.
AS_IF([test "$sysconfdir" = '${prefix}/etc'], [sysconfdir=/etc])

AC_ARG_WITH([slurm],
    [AS_HELP_STRING([--with-slurm=PREFIX], [use the Slurm that is installed under PREFIX])])
AC_ARG_WITH([libslurm],
    [AS_HELP_STRING([--without-libslurm], [reach Slurm through slurmrestd only])])
AC_ARG_ENABLE([werror],
    [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
AC_ARG_ENABLE([sanitizers],
    [AS_HELP_STRING([--enable-sanitizers], [build with ASan and UBSan])])
AC_ARG_VAR([PYTHON], [the Python that has pytest, for the tests (default: /usr/bin/python3)])
: "${PYTHON:=/usr/bin/python3}"

AC_PROG_CC
AC_CHECK_TOOL([AR], [ar], [ar])
AC_CHECK_TOOL([PKG_CONFIG], [pkg-config], [false])

AC_MSG_CHECKING([whether the compiler and the C library are new enough])
AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#include <features.h>
        #if !defined __clang__ && __GNUC__ < 7 || defined __GLIBC__ && __GLIBC_MINOR__ < 28
        #error too old
        #endif]])],
    [AC_MSG_RESULT([yes])],
    [AC_MSG_RESULT([no])
     AC_MSG_ERROR([budgettop needs gcc 7 or clang, and glibc 2.28, or later ones])])

dnl BT_LIBRARY(NAME, PKG-CONFIG MODULE, FALLBACK LIBS, HEADER, FUNCTION, DEBIAN, RHEL, SUSE,
dnl            [OLDEST VERSION, PREPROCESSOR CONDITION FOR IT])
dnl Adds a library to DEP_CPPFLAGS and sets bt_libs, or notes it as missing or too old.
AC_DEFUN([BT_LIBRARY], [
    AC_MSG_CHECKING([for $1[]m4_ifval([$9], [ $9 or later])])
    bt_cppflags= bt_libs="$3" bt_found=yes
    AS_IF([test -n "$2" && $PKG_CONFIG --exists "$2"], [
        bt_cppflags=`$PKG_CONFIG --cflags "$2" | sed 's/^-I/-isystem /; s/ -I/ -isystem /g'`
        bt_libs=`$PKG_CONFIG --libs "$2"`])
    bt_saved_cppflags=$CPPFLAGS bt_saved_libs=$LIBS
    CPPFLAGS="$CPPFLAGS -D_GNU_SOURCE $DEP_CPPFLAGS $bt_cppflags" LIBS="$bt_libs $LIBS"
    AC_LINK_IFELSE(
        [AC_LANG_PROGRAM([[#include <$4>
                #if !(]m4_default([$10], [1])[)
                #error too old
                #endif]],
            [[void (*volatile found)(void) = (void (*)(void))$5; return !found;]])],
        [DEP_CPPFLAGS="$DEP_CPPFLAGS $bt_cppflags"],
        [bt_found=no
         m4_ifval([$9], [AC_COMPILE_IFELSE([AC_LANG_SOURCE([[#include <$4>
                #if $10
                #error new enough
                #endif]])],
             [bt_found="too old" too_old="$too_old
  $1: $9 or later is needed"])])])
    AS_IF([test "$bt_found" = no], [
        missing="$missing $1" missing_debian="$missing_debian $6"
        missing_rhel="$missing_rhel $7" missing_suse="$missing_suse $8"])
    CPPFLAGS=$bt_saved_cppflags LIBS=$bt_saved_libs
    AC_MSG_RESULT([$bt_found])])

dnl The same, for a library that the program is linked with.
AC_DEFUN([BT_LINKED_LIBRARY], [BT_LIBRARY($@)
    DEP_LIBS="$DEP_LIBS $bt_libs"])

DEP_CPPFLAGS= DEP_LIBS= missing= missing_debian= missing_rhel= missing_suse= too_old= slurm_hint=
dnl ncursesw, libcurl and SQLite are loaded when they are first used.
BT_LIBRARY([ncursesw], [ncursesw], [-lncursesw], [curses.h], [wget_wch],
    [libncurses-dev], [ncurses-devel], [ncurses-devel],
    [6.1], [NCURSES_VERSION_MAJOR * 100 + NCURSES_VERSION_MINOR >= 601])
BT_LINKED_LIBRARY([cJSON], [libcjson], [-lcjson], [cjson/cJSON.h], [cJSON_ParseWithLength],
    [libcjson-dev], [cjson-devel], [cJSON-devel],
    [1.7.13], [CJSON_VERSION_MAJOR * 10000 + CJSON_VERSION_MINOR * 100 + CJSON_VERSION_PATCH >= 10713])
BT_LIBRARY([libcurl], [libcurl], [-lcurl], [curl/curl.h], [curl_easy_init],
    [libcurl4-openssl-dev], [libcurl-devel], [libcurl-devel],
    [7.61], [LIBCURL_VERSION_NUM >= 0x073d00])
BT_LINKED_LIBRARY([inih], [inih], [-linih], [ini.h], [ini_parse_stream],
    [libinih-dev], [inih-devel], [libinih-devel])
BT_LINKED_LIBRARY([libcsv], [], [-lcsv], [csv.h], [csv_parse],
    [libcsv-dev], [libcsv-devel], [libcsv-devel])
BT_LIBRARY([SQLite], [sqlite3], [-lsqlite3], [sqlite3.h], [sqlite3_prepare_v2],
    [libsqlite3-dev], [sqlite-devel], [sqlite3-devel],
    [3.26], [SQLITE_VERSION_NUMBER >= 3026000])
BT_LINKED_LIBRARY([libm], [], [-lm], [math.h], [pow], [libc6-dev], [glibc-devel], [glibc-devel])
AC_SEARCH_LIBS([dlopen], [dl])

AS_IF([test "$with_libslurm" = no || test "$with_slurm" = no], [SLURM_LIBS=], [
    SLURM_LIBS=-lslurm slurm_prefix=/usr
    AS_CASE([$with_slurm], [''|yes], [], [
        AS_IF([test ! -f "$with_slurm/include/slurm/slurm.h"],
            [AC_MSG_ERROR([--with-slurm: there is no $with_slurm/include/slurm/slurm.h])])
        slurm_prefix=`cd "$with_slurm" && pwd`
        slurm_libdir=$slurm_prefix/lib
        AS_IF([test -f "$slurm_prefix/lib64/libslurm.so"], [slurm_libdir=$slurm_prefix/lib64])
        AS_IF([test "$slurm_prefix" != /usr], [
            DEP_CPPFLAGS="$DEP_CPPFLAGS -isystem $slurm_prefix/include"
            SLURM_LIBS="-L$slurm_libdir -Wl,-rpath,$slurm_libdir -lslurm"])])
    BT_LIBRARY([libslurm], [], [$SLURM_LIBS], [slurm/slurm.h], [slurm_load_assoc_mgr_info],
        [libslurm-dev], [slurm-devel], [slurm-devel],
        [22.05], [SLURM_VERSION_NUMBER >= 0x160500])
    AS_IF([test "$bt_found" != yes], [slurm_hint="
If your site built Slurm itself, pass --with-slurm=PREFIX instead of installing its package.
To use slurmrestd alone, pass --without-libslurm."])])

AS_IF([test -n "$too_old"], [AC_MSG_ERROR([too old:$too_old$slurm_hint])])
AS_IF([test -n "$missing"], [AC_MSG_ERROR([missing:$missing
  Debian, Ubuntu:    apt-get install$missing_debian
  RHEL (with EPEL):  dnf install$missing_rhel
  SUSE:              zypper install$missing_suse$slurm_hint])])

AS_IF([test -n "$SLURM_LIBS"], [
    AC_DEFINE([HAVE_LIBSLURM], [1], [Define to 1 to build the libslurm source.])
    AC_DEFINE_UNQUOTED([SLURM_PREFIX], ["$slurm_prefix"], [Where the module's Slurm is installed.])
    saved_cppflags=$CPPFLAGS saved_libs=$LIBS
    CPPFLAGS="$CPPFLAGS -D_GNU_SOURCE $DEP_CPPFLAGS" LIBS="$SLURM_LIBS $LIBS"
    BT_SLURM_FEATURES
    CPPFLAGS=$saved_cppflags LIBS=$saved_libs])

AC_DEFINE_UNQUOTED([MULTIARCH], ["`$CC -print-multiarch 2>/dev/null`"],
    [The folder of libraries under lib/ on Debian, such as x86_64-linux-gnu.])

AC_CHECK_LIB([cmocka], [_cmocka_run_group_tests], [CMOCKA_LIBS=-lcmocka],
    [AC_MSG_NOTICE([only "make check" needs cmocka: libcmocka-dev (Debian), libcmocka-devel (RHEL, SUSE)])])

AS_IF([test "$enable_werror" = yes], [WERROR=-Werror])
AS_IF([test "$enable_sanitizers" = yes], [
    SANITIZERS="-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer"
    dnl As shared libraries, GCC's two runtimes cannot both send their reports to log_path.
    AS_IF([$CC -dM -E - </dev/null | grep __clang__ >/dev/null], [],
        [SANITIZERS="$SANITIZERS -static-libasan -static-libubsan"])])

AC_SUBST([CMOCKA_LIBS])
AC_SUBST([DEP_CPPFLAGS])
AC_SUBST([DEP_LIBS])
AC_SUBST([SANITIZERS])
AC_SUBST([SLURM_LIBS])
AC_SUBST([SLURM_RELEASE])
AC_SUBST([WERROR])
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
