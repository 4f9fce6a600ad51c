"""Taking over the settings of OpenManus."""
