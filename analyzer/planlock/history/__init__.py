"""Records in; counts, deviations, results and verify's checks out. Pure: nothing here touches a file or git."""
