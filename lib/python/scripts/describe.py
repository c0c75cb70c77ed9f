"""Prints, as JSON, what an environment on top of this Python would find in it."""

import json
import site
import sys
import sysconfig
from importlib.metadata import distributions

folders = {*site.getsitepackages(), site.getusersitepackages()}
sites = [entry for entry in sys.path if entry in folders]
found = [each.metadata for each in distributions(path=sites)]
packages = [(each["Name"], each["Version"]) for each in found if each["Name"] and each["Version"]]
version = f"{sys.version} {sysconfig.get_platform()} {sysconfig.get_config_var('SOABI')}"
json.dump({"version": version, "sites": sites, "packages": packages}, sys.stdout)
