# Sourced. Defines `private_apt`: apt with lists of its own in the current folder, so it needs no root
# and sees non-free and backports whatever the system's sources enable.
state=$PWD/apt
mkdir -p "$state/lists/partial" "$state/cache/archives/partial" "$state/none"
: >"$state/status" # Nothing counts as installed, so a download brings every library it needs.
. /etc/os-release
mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI)' \
    "Release: $VERSION_CODENAME" 'Created-By: Packages' | head -n 1)
printf 'deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] %s %s\n' \
    "$mirror" "$VERSION_CODENAME main non-free" "$mirror" "$VERSION_CODENAME-backports main" >"$state/sources.list"
cat >"$state/conf" <<CONF
Dir::Etc::SourceList "$state/sources.list";
Dir::Etc::SourceParts "$state/none";
Dir::State::Lists "$state/lists";
Dir::State::status "$state/status";
Dir::Cache "$state/cache";
APT::Sandbox::User "$(id -un)";
#clear APT::Update;
CONF

private_apt() { apt-get -qq -c "$state/conf" "$@"; }
private_apt update --error-on=any
