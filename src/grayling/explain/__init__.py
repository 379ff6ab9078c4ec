"""Why a gene got its count, from the results in one or more folders."""
