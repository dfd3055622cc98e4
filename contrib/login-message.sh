# shellcheck shell=sh
# Shows each user their budgets at login. Install as /etc/profile.d/budgettop.sh.
# A controller that does not answer delays the login by two seconds at most.
case $- in
*i*) timeout 2 budgettop show -u "$(id -un)" -o holder,tres,budget,left,percent,state 2>/dev/null ;;
esac
