"""The window around the tabs: menus, toolbar, opening, saving and recovery."""
