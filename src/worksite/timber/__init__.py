"""Species, stem form, price lists, bucking and StanForD 2010, with no physics. Private."""
