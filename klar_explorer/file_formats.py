"""The files that can be exported, by suffix, as a menu names them."""

TABLE_FORMATS = {"xlsx": "Excel", "csv": "CSV"}
PICTURE_FORMATS = {"png": "Picture, PNG", "svg": "Picture, SVG", "graphml": "Network for Cytoscape"}
LISTING_FORMATS = TABLE_FORMATS | {"html": "Report, HTML"} | PICTURE_FORMATS
