"""One query's scores, and the tables of candidates made from them."""
