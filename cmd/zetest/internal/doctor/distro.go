package doctor

import (
	"cmp"
	"fmt"
	"strings"
)

// distro is what os-release says.
type distro struct {
	pretty  string
	family  string // a key of packageSets; empty for any other
	release int    // the major version of Debian or Ubuntu; 0 if unknown or rolling
}

// packageSet is how a distribution installs the stack. %s stands for IGC's major version.
type packageSet struct {
	// These are commands.
	install, upgrade, initramfs string
	// These are lists of packages, and are empty where the distribution has none.
	loader, driver, legacy, compiler, gmm, firmware string
}

const (
	aptInstall = "sudo apt-get install"
	aptUpgrade = "sudo apt-get update && sudo apt-get dist-upgrade"
	releases   = "https://github.com/intel/compute-runtime/releases"
)

var packageSets = map[string]packageSet{
	"debian": {
		install:   aptInstall,
		upgrade:   aptUpgrade,
		initramfs: "sudo update-initramfs -u",
		loader:    "libze1",
		driver:    "libze-intel-gpu1",
		legacy:    "libze-intel-gpu-legacy1-1 libigc1 libigdfcl1",
		compiler:  "libigc%s libigdfcl%s",
		gmm:       "libigdgmm12",
		firmware:  "firmware-intel-graphics",
	},
	"ubuntu": {
		install:   aptInstall,
		upgrade:   aptUpgrade,
		initramfs: "sudo update-initramfs -u",
		loader:    "libze1",
		driver:    "libze-intel-gpu1",
		compiler:  "libigc%s libigdfcl%s",
		gmm:       "libigdgmm12",
		firmware:  "linux-firmware",
	},
	"fedora": {
		install:   "sudo dnf install",
		upgrade:   "sudo dnf upgrade",
		initramfs: "sudo dracut --force",
		loader:    "oneapi-level-zero",
		driver:    "intel-level-zero",
		compiler:  "intel-igc-libs",
		gmm:       "intel-gmmlib",
		firmware:  "intel-gpu-firmware",
	},
	"arch": {
		install:   "sudo pacman -S",
		upgrade:   "sudo pacman -Syu",
		initramfs: "sudo mkinitcpio -P",
		loader:    "level-zero-loader",
		driver:    "intel-compute-runtime",
		compiler:  "intel-graphics-compiler",
		gmm:       "intel-gmmlib",
		firmware:  "linux-firmware-intel",
	},
	"suse": {
		install:   "sudo zypper install",
		upgrade:   "sudo zypper update",
		initramfs: "sudo dracut --force",
		loader:    "level-zero",
		driver:    "libze_intel_gpu1",
		compiler:  "libigc%s libigdfcl%s",
		gmm:       "libigdgmm12",
		firmware:  "kernel-firmware-i915",
	},
}

func parseOSRelease(text string) distro {
	fields := map[string]string{}
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(line, "=")
		fields[strings.TrimSpace(key)] = strings.Trim(strings.TrimSpace(value), `"'`)
	}
	plainName := strings.TrimSpace(fields["ID"] + " " + fields["VERSION_ID"])
	d := distro{pretty: cmp.Or(fields["PRETTY_NAME"], plainName)}
	lineage := strings.ToLower(fields["ID"] + " " + fields["ID_LIKE"])
	for id := range strings.FieldsSeq(lineage) {
		if strings.HasPrefix(id, "opensuse") {
			id = "suse"
		}
		if _, known := packageSets[id]; known {
			d.family = id
			break
		}
	}
	// A derivative counts its releases in its own way.
	isDerivative := d.family != fields["ID"]
	if numbers := parseVersion(fields["VERSION_ID"]); len(numbers) > 0 && !isDerivative {
		d.release = numbers[0]
	}
	return d
}

// The releases whose packages differ from the rest of their family's.
const (
	debianBookworm = 12
	debianTrixie   = 13
	ubuntuNoble    = 24 // the first with Level Zero in its own archive
)

func (d distro) isDebian(release int) bool { return d.family == "debian" && d.release == release }

// packages is the family's set, as it stands in this release.
func (d distro) packages() packageSet {
	p := packageSets[d.family]
	switch {
	case d.isDebian(debianBookworm):
		p.driver = "intel-opencl-icd"
		p.legacy = ""
		p.firmware = "firmware-misc-nonfree"
	case d.isDebian(debianTrixie):
		p.driver = ""
		p.legacy = ""
		p.compiler = ""
	case d.family == "ubuntu" && d.release > 0 && d.release < ubuntuNoble:
		p.install = "# Add Intel's package repository first: https://dgpu-docs.intel.com\n" + p.install
	}
	return p
}

// install returns the command that installs the packages, or, where the
// distribution is unknown or lacks them, a comment on what to get.
func (d distro) install(packages, what string) string {
	if packages == "" {
		return "# Install " + what + "."
	}
	return d.packages().install + " " + packages
}

func (d distro) installLoader() string {
	const what = "the Level Zero loader, " + loaderName + ": https://github.com/oneapi-src/level-zero/releases"
	return d.install(d.packages().loader, what)
}

func (d distro) installDriver() string {
	return d.install(d.packages().driver, "Intel's Level Zero driver, "+driverName+": "+releases)
}

func (d distro) installLegacyDriver() string {
	if d.family == "arch" {
		return "# Install intel-compute-runtime-legacy-bin from the AUR."
	}
	if d.isDebian(debianBookworm) {
		return "# Debian 12's own driver still serves this GPU: remove the newer one, then\n" + d.installDriver()
	}
	const what = "intel-level-zero-gpu-legacy1 and the IGC listed with it: " + releases + "/tag/24.35.30872.36"
	return d.install(d.packages().legacy, what)
}

func (d distro) installCompiler(soname string) string {
	major := soname[strings.LastIndex(soname, ".")+1:]
	packages := strings.ReplaceAll(d.packages().compiler, "%s", major)
	return d.install(packages, "the IGC listed with your driver's release, "+soname+": "+releases)
}

func (d distro) installFirmware() string {
	p := d.packages()
	steps := d.install(p.firmware, "the linux-firmware package, and rebuild the initramfs") + "\n" + p.initramfs
	if d.family == "debian" {
		steps = "# The package is in the non-free-firmware component.\n" + steps
	}
	const lastStep = "# Then reboot. If the file is still missing, take it from the newest linux-firmware."
	return strings.TrimSpace(steps) + "\n" + lastStep
}

func (d distro) upgrade() string {
	return cmp.Or(d.packages().upgrade, "# Upgrade the system's packages.")
}

func (d distro) upgradeKernel() string {
	// Only Ubuntu's long-term releases, of even years, get newer kernels.
	evenYear := d.release > 0 && d.release%2 == 0
	switch {
	case d.family == "ubuntu" && evenYear:
		return fmt.Sprintf("%s linux-generic-hwe-%d.04", aptInstall, d.release)
	case d.family == "debian" && d.release > 0:
		const suite = `"$(. /etc/os-release; echo "$VERSION_CODENAME")-backports"`
		return "# With the backports suite enabled:\n" + aptInstall + " -t " + suite + " linux-image-amd64"
	}
	return d.upgrade()
}
