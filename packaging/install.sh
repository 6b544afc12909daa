#!/bin/sh
# Installs the debugger for this user: a menu entry, and a command in ~/.local/bin. `--remove` undoes that.
set -eu
name=tarinoi-debugger
here=$(cd "$(dirname "$0")" && pwd -P)
data=${XDG_DATA_HOME:-$HOME/.local/share}
# Not $data/$name, which holds the user's settings and worlds.
program=$HOME/.local/lib/$name
link=$HOME/.local/bin/$name
entry=$data/applications/$name.desktop
icon=$data/icons/hicolor/scalable/apps/$name.svg

case ${1:-} in
"") ;;
--remove)
    if [ "$(readlink "$link")" = "$program/$name" ]; then rm "$link"; fi
    rm -rf "$program" "$entry" "$icon"
    echo "Removed. Your settings and worlds are still in $data/$name."
    exit
    ;;
*)
    echo "Usage: install.sh [--remove]" >&2
    exit 2
    ;;
esac
if [ ! -x "$here/$name" ]; then
    echo "The program is not beside this script. Unpack the whole download, and run its install.sh." >&2
    exit 2
fi

mkdir -p "${program%/*}" "${link%/*}" "${entry%/*}" "${icon%/*}"
# Copied first, so that a full disk, or installing from the installed copy, loses nothing.
rm -rf "$program.new"
cp -RP "$here" "$program.new"
rm -rf "$program"
mv "$program.new" "$program"
ln -sf "$program/$name" "$link"
cp "$program/$name.svg" "$icon"
# The desktop's PATH may lack ~/.local/bin. A desktop entry wants these signs escaped twice.
quoted=$(printf '%s' "$program/$name" | sed 's/[\\"`$]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
{
    grep -v '^Exec=' "$program/$name.desktop"
    printf 'Exec="%s" %%f\n' "$quoted"
} >"$entry"
echo "Installed. Tarinoi Debugger is in your applications menu, and the command is $link."
