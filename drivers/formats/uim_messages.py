"""The fields of UIM's messages that hold ink. Wacom's own library needs protobuf below 4, which TensorFlow refuses."""

import functools
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

Field = descriptor_pb2.FieldDescriptorProto

# Each field is `number:name:type`; a star marks a repeated one.
MESSAGES = {
    "Matrix": "1:xx:float 2:xy:float 4:x:float 5:yx:float 6:yy:float 8:y:float",
    "Channel": "1:id:bytes 2:type:string 4:resolution:double 7:precision:uint32",
    "ChannelGroup": "2:channels:*Channel",
    "SensorContext": "2:groups:*ChannelGroup",
    "Contexts": "5:sensors:*SensorContext",
    "ChannelData": "1:channel:bytes 2:values:*sint32",
    "Record": "1:id:bytes 3:state:uint32 5:data:*ChannelData",
    "InputData": "1:contexts:Contexts 2:records:*Record",
    "Look": "1:colour:sint32 2:size:float",
    "PlainSpline": "1:xs:*float 2:ys:*float 8:sizes:*float",
    "PackedSpline": "1:xs:*sint32 2:ys:*sint32 8:sizes:*sint32",
    "Stroke": "2:precisions:sint32 3:start:float 4:end:float 5:plain:PlainSpline 6:packed:PackedSpline "
    "7:look_index:uint32 8:look:Look 11:mode_index:uint32 12:mode:string "
    "14:offset:uint32 15:record:bytes 16:mapping:*uint32",
    "InkData": "1:strokes:*Stroke 2:unit:float 3:transform:Matrix 5:modes:*string 6:looks:*Look",
    "Number30": "1:value:float",
    "Look30": "1:size:Number30 2:red:Number30 3:green:Number30 4:blue:Number30 5:opacity:Number30",
    "Style30": "1:look:Look30 4:mode:string",
    "Stroke30": "2:start:float 3:end:float 4:xs:*float 5:ys:*float 11:sizes:*float "
    "19:offset:uint32 20:record:bytes 21:mapping:*uint32 22:style:Style30",
    "InkData30": "1:strokes:*Stroke30",
    "InkObject30": "1:inputs:InputData 2:ink:InkData30 7:transform:Matrix",
}


@functools.cache
def _pool() -> Any:
    file = descriptor_pb2.FileDescriptorProto(name="uim.proto", syntax="proto3")
    for name, fields in MESSAGES.items():
        message = file.message_type.add(name=name)
        for number, field_name, kind in (field.split(":") for field in fields.split()):
            label = Field.LABEL_REPEATED if kind.startswith("*") else Field.LABEL_OPTIONAL
            field = message.field.add(name=field_name, number=int(number), label=label)
            if (kind := kind.lstrip("*")) in MESSAGES:
                field.type, field.type_name = Field.TYPE_MESSAGE, f".{kind}"
            else:
                field.type = getattr(Field, f"TYPE_{kind.upper()}")
    (pool := descriptor_pool.DescriptorPool()).Add(file)
    return pool


def message_type(name: str) -> Any:
    return message_factory.GetMessageClass(_pool().FindMessageTypeByName(name))


def parse(name: str, data: bytes) -> Any:
    return message_type(name).FromString(data)
