#!/bin/sh
# Times what each host itself adds to loading a module and to a call, on a driver that does nothing.
# It needs Linux, a C compiler, $CUDA_HOME/include/cuda.h and a python3 with NumPy, but no GPU.
#
#	bench/hosts/run.sh MODEL...
set -eu
root=$(cd "$(dirname "$0")/../.." && pwd)
include=${CUDA_HOME:-/usr/local/cuda}/include
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cc -O2 -shared -fPIC -I"$include" -o "$work/libcuda.so.1" "$root/bench/hosts/c/idle.c"
go build -C "$root" -o "$work/" ./cmd/meshexport ./bench/hosts
export LD_LIBRARY_PATH="$work" PYTHONPATH="$root/bindings/python/src" PYTHONDONTWRITEBYTECODE=1

for model; do
	echo "$model"
	"$work/meshexport" --quiet -o "$work/model.ptx" "$model"
	"$work/meshexport" --quiet -o "$work/model.h" "$model"
	cc -O2 -I"$include" -I"$work" -o "$work/overhead" "$root/bench/hosts/c/overhead.c" -L"$work" -l:libcuda.so.1
	"$work/overhead"
	"$work/hosts" "$work/model.ptx"
	python3 "$root/bench/python/overhead.py" "$work/model.ptx"
done
