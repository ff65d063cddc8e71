"""The standard's names for the choices in a price list, for both reading and writing."""

from worksite.timber.prices import Cutting, Place, VolumeDiameter, VolumeLength

CUTTING = {
    "No limit": Cutting.FREE,
    "Only logs bucked manually allowed": Cutting.MANUAL_ONLY,
    "Forbidden to buck the log even manually": Cutting.FORBIDDEN,
    "The log is excluded from apportionment bucking,only bucking according to value allowed": Cutting.FREE,
}
VOLUME_DIAMETER = {
    "All diameters (solid volume)": VolumeDiameter.SOLID,
    "Top": VolumeDiameter.TOP,
    "Mid": VolumeDiameter.MID,
    "Calculated Norwegian mid": VolumeDiameter.NORWEGIAN_MID,
}
VOLUME_LENGTH = {
    "Physical length cm": VolumeLength.PHYSICAL,
    "Length as defined in LengthClasses": VolumeLength.CLASS,
    "Rounded downwards to nearest dm-module": VolumeLength.WHOLE_DM,
    "Rounded to nearest mid-dm": VolumeLength.MID_DM,
}
IN_WHOLE_CM = {"Measured diameter in mm": False, "Measured diameter rounded downwards to cm": True}
NEAREST_DIAMETER = {"DiameterClassAdjustment1": False, "DiameterClassAdjustment2": True}
NEAREST_LENGTH = {"LengthClassAdjustment1": False, "LengthClassAdjustment2": True}
PLACE = {"Buck always": Place.ANYWHERE, "Buck butt-log only": Place.BUTT_ONLY, "Do not buck butt log": Place.NOT_BUTT}
