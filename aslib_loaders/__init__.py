"""Every source of data, read into one `alors.Scenario`."""
