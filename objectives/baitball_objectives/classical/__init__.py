"""The 23 functions of Yao, Liu and Lin (1999), on which TSO, POA and SOA were published."""
