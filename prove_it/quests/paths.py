"""The files of the quest lists, from the root of their project."""

FOLDER = ".prove-it"
SHELTER = f"{FOLDER}/.git/lists"  # shelter.py says why it lies there
DATABASE = f"{SHELTER}/quests.db"
LINK = f"{FOLDER}/quests.db"  # a link to the database; in format 1, the database itself
STAMP = f"{SHELTER}/stamp"  # tells these lists from others that were made in their place; there only while any exist
