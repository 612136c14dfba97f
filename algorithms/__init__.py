"""One file per toolbox algorithm. The provider lists the `Algorithm` of each."""
