package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"zetest/cmd/zetest/internal/report"
)

// breakable runs in a private mount namespace. It covers the machine's PCI bus
// and devices with empty ones, and gives a test the means to break the stack.
const breakable = `set -eu
unset LD_LIBRARY_PATH
zetest=$(command -v zetest)
lib=$(dirname "$(readlink -f "$(/sbin/ldconfig -p | awk '/libze_intel_gpu.so.1 /{print $NF; exit}')")")
mount -t tmpfs none /mnt
mkdir /mnt/changes /mnt/bus /mnt/dev /mnt/old
cp "$zetest" /mnt/zetest
mknod -m 666 /mnt/dev/null c 1 3
mknod -m 666 /mnt/dev/urandom c 1 9
mount --bind /mnt/dev /dev
mount --bind /mnt/bus /sys/bus/pci/devices
cd /mnt
as=
hide() { for name; do mknod "changes/$name" c 0 0; done; }
stub() { echo 'int f;' | cc -shared -nostdlib -x c - -o "$@"; }
old_libstdcxx() { echo 'GLIBCXX_3.4 { f; };' > map; stub old/libstdc++.so.6 -Wl,--version-script=map; }
gpu() {
	card=bus/0000:03:00.0
	mkdir -p $card/drm/renderD128 /dev/dri
	echo 0x8086 > $card/vendor; echo 0x9a49 > $card/device; ln -s i915 $card/driver
	mknod -m 660 /dev/dri/renderD128 c 1 3
	chgrp 44 /dev/dri/renderD128
}
eval "$BREAK"
mount -t overlay none -o "ro,lowerdir=/mnt/changes:$lib" "$lib"
exec $as ./zetest "$@"
`

func runBroken(t *testing.T, breakage string, args ...string) (stdout []byte, code int) {
	t.Helper()
	if os.Geteuid() != 0 {
		t.Skip("only root can mount over the stack, make device nodes and become another user")
	}
	var stderr bytes.Buffer
	cmd := exec.Command("unshare", append([]string{"--mount", "--propagation", "private", "sh", "-c", breakable, "sh"}, args...)...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "BREAK="+breakage), &stderr
	stdout, err := cmd.Output()
	if len(stdout) == 0 {
		t.Fatalf("%v: %s", err, &stderr)
	}
	return stdout, exitCode(err)
}

func TestDoctorNamesRealBreakage(t *testing.T) {
	const nobody = "gpu; as='setpriv --reuid 65534 --regid 65534 --clear-groups'"
	for _, c := range []struct {
		name, breakage, target string
		want                   []report.Code
		says                   string
	}{
		{"healthy", "", "dry:dg2", nil, "module built"},
		{"no GPU", "", "gpu", []report.Code{"no-gpu"}, "module built"},
		{"no loader", "hide libze_loader.so.1", "dry:dg2", []report.Code{"loader-missing"}, "libze_loader.so.1"},
		{"no driver", "hide libze_intel_gpu.so.1 libze_intel_gpu_legacy1.so.1", "dry:dg2", []report.Code{"driver-missing"}, "libze_intel_gpu.so.1"},
		{"no IGC", "hide libigc.so.1 libigc.so.2", "dry:dg2", []report.Code{"compiler-missing"}, "libigc.so"},
		{"no GPU and no IGC", "hide libigc.so.1 libigc.so.2", "gpu", []report.Code{"no-gpu", "compiler-missing"}, "libigc.so"},
		{"wrong IGC", "stub changes/libigc.so.1; stub changes/libigc.so.2", "dry:dg2", []report.Code{"compiler-mismatch"}, "libigc.so"},
		{"wrong IGC first", "stub old/libigc.so.1; stub old/libigc.so.2; export LD_LIBRARY_PATH=/mnt/old", "dry:dg2",
			[]report.Code{"library-shadowed"}, "/mnt/old/libigc.so"},
		{"no gmmlib", "hide libigdgmm.so.12", "dry:dg2", []report.Code{"dependency-missing"}, "libigdgmm.so.12"},
		{"old libstdc++ first", "old_libstdcxx; export LD_LIBRARY_PATH=/mnt/old", "dry:dg2", []report.Code{"library-shadowed"}, "/mnt/old/libstdc++.so.6 hides"},
		{"left-over variable", "export ZES_ENABLE_SYSMAN=0 NEO_CACHE_DIR=/mnt ZE_ENABLE_VALIDATION_LAYER=1; stub changes/libze_validation_layer.so.1", "dry:dg2",
			[]report.Code{"env-breaks-stack"}, "unset ZE_ENABLE_VALIDATION_LAYER\""},
		{"closed node", nobody, "gpu", []report.Code{"device-no-access"}, "/dev/dri/renderD128: permission denied"},
		{"closed folder", nobody + "; chmod 700 /dev/dri", "gpu", []report.Code{"device-no-access"}, "chmod 755 /dev/dri"},
		{"node opens, but is no GPU", nobody + "; chmod 666 /dev/dri/renderD128", "gpu", nil, "renderD128 (mode 0666, owner 0, group 44): opens"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			out, code := runBroken(t, c.breakage, "doctor", "--target", c.target, "--format", "json")
			var diagnosis report.Diagnosis
			if err := json.Unmarshal(out, &diagnosis); err != nil {
				t.Fatal(err)
			}
			var got []report.Code
			for _, finding := range diagnosis.Findings {
				if finding.Severity != report.SeverityInfo {
					got = append(got, finding.Code)
				}
			}
			// Which finding tells of a GPU that is not listed depends on this machine's kernel and driver.
			unlisted := c.target == "gpu" && c.want == nil
			wantCode := 3
			if c.want == nil && !unlisted {
				wantCode = 0
			}
			if code != wantCode || !unlisted && !slices.Equal(got, c.want) || !bytes.Contains(out, []byte(c.says)) {
				t.Errorf("exit %d and %v, want exit %d, %v and %q:\n%s", code, got, wantCode, c.want, c.says, out)
			}
		})
	}
}

func TestAllPrintsTheRootCause(t *testing.T) {
	out, code := runBroken(t, "hide libze_intel_gpu.so.1 libze_intel_gpu_legacy1.so.1", "all", "--target", "dry:dg2")
	if code != 3 || !strings.Contains(string(out), "error driver-missing: ") {
		t.Errorf("exit %d:\n%s", code, out)
	}
}
