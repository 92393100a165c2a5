#!/usr/bin/env bash
# Renders the manual's pictures again: all of them, or those named (arena, tiers, loop, gallery, specks).
# It needs ImageMagick and gifsicle. MIZZLE names a built command to use in place of `cargo run`.
set -euo pipefail

cd "$(dirname "$0")/../.."
out=docs/pictures
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

for tool in convert montage gifsicle; do
    command -v "$tool" >/dev/null || { echo "install ImageMagick and gifsicle: no $tool" >&2; exit 1; }
done

render() {
    if [[ -n ${MIZZLE:-} ]]; then
        "$MIZZLE" render "$@"
    else
        cargo run --quiet --release --package mizzle -- render "$@"
    fi
}

brawl() { render effects/arena --scene brawl "$@"; }

# Captions each picture in the folder with its name, less its number, and lays them out in rows.
sheet() {
    local folder=$1 columns=$2 size=$3 file name
    for file in "$folder"/*.png; do
        name=$(basename "$file" .png)
        convert "$file" -resize "$size" -gravity SouthWest -pointsize 17 -fill white \
            -undercolor '#000a' -annotate +8+6 " ${name#*-} " "$file"
    done
    montage "$folder"/*.png -tile "${columns}x" -geometry +2+2 -background black -depth 8 -alpha off \
        -strip "$out/$(basename "$folder").png"
}

picture_specks() {
    render effects/gallery/specks.fx --time 3.5 --stage black --size 1600x900 \
        --eye 0.2,2.6,7.4 --look 0.2,2.2,0 -o "$scratch/specks.png"
    convert "$scratch/specks.png" -alpha off -strip "$out/specks.png"
}

picture_arena() {
    brawl --time 8.54 --eye 0.7,1.6,6.3 --look 0.6,1.4,0.5 --size 1280x720 -o "$scratch/arena.png"
    convert "$scratch/arena.png" -alpha off -strip "$out/arena.png"
}

picture_tiers() {
    local tier nth=0
    mkdir "$scratch/tiers"
    for tier in ultra high medium low; do
        brawl --tier $tier --time 5.57 --eye 0.3,2.1,6 --look=-0.2,1.2,0.6 --size 1280x720 \
            -o "$scratch/tiers/$((++nth))-$tier.png"
    done
    sheet "$scratch/tiers" 2 800x450
}

# The camera stands still, so that most pixels need not be stored again.
picture_loop() {
    brawl --time 7.64 --duration 2.5 --rate 16.67 --eye 0.5,1.8,6.6 --look 0.7,1.4,0.5 --size 840x472 \
        -o "$scratch/frame###.png"
    convert -delay 6 -loop 0 "$scratch"/frame*.png -alpha off -resize 560x315 -fuzz 3% \
        -layers OptimizeTransparency +dither gif:- | gifsicle --no-warnings -O3 --lossy=40 -o "$out/arena.gif"
}

picture_gallery() {
    local name time options nth=10
    mkdir "$scratch/gallery"
    while read -r name time options; do
        [[ $options == *--scene* ]] || options+=" --effect $name"
        read -ra options <<<"$options"
        render effects/gallery --stage grid --time "$time" "${options[@]}" --size 800x600 \
            -o "$scratch/gallery/$((++nth))-$name.png" </dev/null
    done <<'SHOTS'
fountain    3   --eye 3,2,4.6     --look 0,1.4,0
campfire    2   --eye 1.4,1.4,3.2 --look 0,1.2,0
steam_vent  2   --eye 1.6,1.6,4.4 --look 0.3,1.8,0
bubbles     2   --eye 1.8,1.6,3.6 --look 0,1.6,0
pebbles     2   --eye 2,2,3.8     --look 0,1,0
fireworks   3.3 --eye 2,3.4,7     --look 0.4,4.2,0
neon_whip   2   --eye 2,1.9,4.2   --look 0.5,1.4,0
welding_arc 2   --eye 1.3,1.3,2.6 --look 0,0.85,0
petals      2   --eye 1.6,1.3,3.8 --look 0,1.5,0
coin_burst  0.3 --eye 0,1.9,5     --look 0,1.9,0 --ortho 3.8
galaxy      2   --eye 0.8,3.6,5   --look 0,1.7,0
dissolve    2   --eye 1,2.2,4.2   --look 0.3,1.9,0
shoal       8   --eye 2,3,4.6     --look 0,1.9,0
portal      2   --eye 2,1.8,4.2   --look 0,1.65,0
aurora      2   --eye 1.5,0.8,5.5 --look 0,2.8,0
comet       1.4 --scene orbit
snow        2   --eye 2,1.6,4.5   --look 0,1.3,0
specks      2.5 --eye 0,2.6,7.5   --look 0,2,0
plasma_globe 2  --eye 1,1.9,3.5   --look 0,1.45,0
missiles    2   --eye 0,1.8,5.6   --look -0.1,1.3,0
cascade     2   --eye 1.9,2.3,3.4 --look 0,1.05,0
SHOTS
    sheet "$scratch/gallery" 7 320x240
}

[[ $# -gt 0 ]] || set -- arena tiers loop gallery specks
for picture; do
    case $picture in
        arena | tiers | loop | gallery | specks) "picture_$picture" ;;
        *) echo "no picture '$picture': name arena, tiers, loop, gallery or specks" >&2; exit 2 ;;
    esac
done
