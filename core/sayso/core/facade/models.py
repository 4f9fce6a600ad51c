"""Setting up a model, by hand or from OpenManus."""

from sayso.core.llm import connection_test
from sayso.core.llm.address import Address
from sayso.core.llm.apis import api_titles
from sayso.core.llm.builtin.runtime import full_path, lack_of_runtime, read_template
from sayso.core.llm.builtin.weights import Weights, read_weights
from sayso.core.llm.model_list import ServedModel, list_models
from sayso.core.llm.pool import SMALLEST_CONTEXT
from sayso.core.llm.presets import Preset, preset_for, presets
from sayso.core.openmanus.importer import Importer, ImportPlan
from sayso.core.openmanus.source import Item
