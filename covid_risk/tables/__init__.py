"""A site's own CSV, Excel and Parquet tables, read as a patient table."""
