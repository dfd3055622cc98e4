dnl BT_SLURM_FEATURES
dnl Finds what differs between releases of libslurm. Runs with CPPFLAGS and LIBS set for it.
dnl Only src/source/libslurm/ reads the results. SLURM_RELEASE names the module.
AC_DEFUN([BT_SLURM_FEATURES], [
    AC_MSG_CHECKING([the release of Slurm])
    bt_number=`printf '#include <slurm/slurm.h>\nSLURM_VERSION_NUMBER\n' | $CC $CPPFLAGS -E -P - | sed -n '$p'`
    SLURM_RELEASE=`printf %02d.%02d $(($bt_number >> 16)) $(($bt_number >> 8 & 255))`
    AC_MSG_RESULT([$SLURM_RELEASE])

    AC_CHECK_DECLS([slurm_free_conf, SLURMDB_UPDATE_QOS_USAGE, QOS_FLAG_RELATIVE, SELECT_CORE,
            ESLURM_COORD_NO_INCREASE_JOB_LIMIT, ESLURM_NO_REMOVE_DEFAULT_QOS], [], [],
        [[#include <slurm/slurmdb.h>
          #include <slurm/slurm_errno.h>]])
    AC_CHECK_MEMBERS([slurmdb_assoc_cond_t.with_usage, slurmdb_qos_cond_t.with_deleted,
            slurmdb_assoc_rec_t.lineage, slurm_job_info_t.step_id], [], [],
        [[#include <slurm/slurmdb.h>]])

    dnl TresDecayHalfLife, from 26.11: the one text with "decay" in its name that both records have.
    bt_decay_member=`echo '#include <slurm/slurmdb.h>' | $CC $CPPFLAGS -E - 2>/dev/null |
        sed -n 's/^[[^a-z]]*char *\* *\([[a-z_]]*tres[[a-z_]]*decay[[a-z_]]*\);.*/\1/p' | sed 1q`
    AS_IF([test -n "$bt_decay_member"], [
        AC_MSG_CHECKING([for TresDecayHalfLife as $bt_decay_member])
        AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#include <slurm/slurmdb.h>]],
                [[slurmdb_assoc_rec_t a = {0}; slurmdb_qos_rec_t q = {0};
                  return a.$bt_decay_member != q.$bt_decay_member;]])],
            [AC_MSG_RESULT([yes])
             AC_DEFINE_UNQUOTED([TRES_DECAY_MEMBER], [$bt_decay_member],
                [The member of associations and QOS that holds TresDecayHalfLife.])],
            [AC_MSG_RESULT([no])])])

    dnl No header has the path that libslurm was built to read, but the library's bytes do.
    AC_MSG_CHECKING([where libslurm looks for slurm.conf])
    bt_library=$slurm_libdir/libslurm.so
    AS_IF([test ! -f "$bt_library"], [bt_library=`$CC -print-file-name=libslurm.so`])
    bt_slurm_conf=`LC_ALL=C tr '\000' '\012' 2>/dev/null <"$bt_library" |
        LC_ALL=C grep -a '^/[[-+A-Za-z0-9_./]]*/slurm\.conf$' | grep -v '^/run/slurm/conf/' | sed 1q`
    : "${bt_slurm_conf:=/etc/slurm/slurm.conf}"
    AC_MSG_RESULT([$bt_slurm_conf])
    AC_DEFINE_UNQUOTED([DEFAULT_SLURM_CONF], ["$bt_slurm_conf"],
        [Where libslurm looks for slurm.conf when SLURM_CONF is not set.])])
