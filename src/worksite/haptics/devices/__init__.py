"""The devices that Worksite can drive. Private, apart from `Device`."""
