/* Folders of our own making, for the blocks that keep work files. */
#pragma once

/* Removes a file, or a folder with all that is in it, as far as it can. A link is removed, not followed. */
void folder_remove(const char *path);
