# Sourced by bash, with the job's folder as $1, just before it evaluates $__sayso_code.
# It restores the shell's state and defines how to save it. Every call pays for this, so it starts no
# process and seldom loops. It needs nothing newer than macOS's bash 3.2.

__sayso_job=$1
__sayso_workspace=$PWD
set --
IFS= read -r -d '' __sayso_code <"$__sayso_job/code"

# Sets __sayso_names to the names of a kind ($1) that do not match a pattern ($2), by way of a file ($3).
__sayso_list() {
    builtin compgen -A "$1" -X "$2" >|"$__sayso_job/$3"
    IFS=$'\n' builtin read -r -d '' -a __sayso_names <"$__sayso_job/$3"
}

# Only what differs from the start is saved, which keeps the user's own environment out of the log.
__sayso_save() {
    builtin set +aeuvx
    builtin shopt -s extglob
    builtin shopt -u nocasematch
    {
        [[ $PWD == "$__sayso_workspace" ]] || builtin printf '__sayso_enter %q\n' "$PWD"
        builtin eval "__sayso_now=($__sayso_values)"
        [[ ${__sayso_now[*]} == "${__sayso_was[*]}" ]] || for __sayso_n in "${!__sayso_first[@]}"; do
            [[ ${__sayso_now[__sayso_n]} == "${__sayso_was[__sayso_n]}" ]] ||
                builtin declare -p "${__sayso_first[__sayso_n]}" ||
                builtin echo "unset ${__sayso_first[__sayso_n]}"
        done
        __sayso_list variable "@($__sayso_known$__sayso_ignored)" variables
        [[ ! $__sayso_names ]] || builtin declare -p "${__sayso_names[@]}"
        __sayso_list function '__sayso_*' functions
        [[ ! $__sayso_names ]] || builtin declare -f -- "${__sayso_names[@]}"
        builtin alias -p
    } >|"$__sayso_job/state"
}

__sayso_enter() {
    builtin cd -- "$1" 2>/dev/null || echo "The folder $1 is gone, so this starts in $PWD."
}

shopt -s extglob # for the patterns here, and for saved functions that need it in order to parse
unset OLDPWD
__sayso_ignored='__sayso_*|BASH_*|_|BASHOPTS|BASHPID|DIRSTACK|EPOCHREALTIME|EPOCHSECONDS|FUNCNAME|GROUPS'
__sayso_ignored+='|HISTCMD|LINENO|PIPESTATUS|PWD|RANDOM|SECONDS|SHELLOPTS|SRANDOM'
__sayso_list variable "@($__sayso_ignored)" first
__sayso_first=("${__sayso_names[@]}")
printf -v __sayso_known '%s|' "${__sayso_first[@]}"
printf -v __sayso_values '"${%s-(unset)}" ' "${__sayso_first[@]}"
eval "__sayso_was=($__sayso_values)"

trap '{ __sayso_save; } 2>/dev/null' EXIT
source "$__sayso_job/restore"
shopt -s expand_aliases
