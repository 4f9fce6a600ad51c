# The sandbox's first process: bash init.sh MEMORY_KB PROCESSES REPORT COMMAND...
# When it exits, the kernel ends every other process in the sandbox.

exec 2>/dev/null
# Set out here, the limit on processes would count the user's others too. A lower limit in force stays.
ulimit -d "$1"
ulimit -u "$2"
ulimit -c 0
"${@:4}" 2>&1
status=$?
if kill -0 -1; then echo strays; else echo alone; fi >"$3"
exit $status
