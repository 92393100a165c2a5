// Stands for the game's own kernel.
