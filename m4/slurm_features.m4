dnl BT_SLURM_FEATURES
dnl Finds what differs between releases of libslurm. Runs with CPPFLAGS and LIBS set for it.
AC_DEFUN([BT_SLURM_FEATURES], [])
