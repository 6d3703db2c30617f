"""`python __main__.py FOLDER reference|target STEPS SCRIPT [ARGUMENT...]`."""

import importlib
import os
import sys
import types

# This folder becomes a package of its own: `msprobe` would be the real one, or refuse real MindSpore.
package = sys.modules["_msjax_parity"] = types.ModuleType("_msjax_parity")
package.__path__ = [os.path.dirname(os.path.abspath(__file__))]
importlib.import_module("_msjax_parity.driver").main(*sys.argv[1:])
