(* The PLC's half of the Labelgate handshake, in IEC 61131-3 Structured Text.

   AN EXAMPLE: IT HAS NOT BEEN RUN ON A REAL PLC, NOR THROUGH A COMPILER.
   Adapt it and prove it on your line. It is a quality interlock, not a safety function.

   Call it every scan. Map ToStation and FromStation to the two register blocks of
   docs/registers.md, and copy each block whole, once a scan. It is for a line on which the PLC
   numbers the cartons (camera.trigger: plc or hardware). It tracks up to 32 cartons by encoder:

       photo-eye and camera --- RejectorMm ---> rejector and bin --- ExitMm ---> exit eye
*)

TYPE LabelgateCarton : STRUCT
    Id           : INT;   (* 0: the slot is free *)
    SeenAtMm     : DINT;
    Answerable   : BOOL;
    Good         : BOOL;
    PastRejector : BOOL;
END_STRUCT
END_TYPE

FUNCTION_BLOCK Labelgate
VAR_INPUT
    FromStation : ARRAY[0..16] OF INT;
    BeltMm      : DINT;         (* encoder position, counting up *)
    PhotoEye    : BOOL;         (* debounced *)
    BinEye      : BOOL;
    ExitEye     : BOOL;
    Enable      : BOOL;
    LineRunning : BOOL;
    BinFull     : BOOL;         (* or open *)
    AirLow      : BOOL;
    BypassKey   : BOOL;
    Execute     : BOOL;         (* a rising edge sends Command *)
    Command     : INT;          (* 1 load job, 2 end job, 3 reset stop, 4 purge after a jam *)
    Argument    : INT;          (* the job's number *)
    RejectorMm  : DINT := 600;  (* both from the photo-eye *)
    ExitMm      : DINT := 1200;
    WindowMm    : DINT := 100;  (* how far from its place a carton may reach the exit eye *)
END_VAR
VAR_OUTPUT
    ToStation     : ARRAY[0..9] OF INT;
    Reject        : BOOL;       (* to the rejector's valve *)
    MayFeed       : BOOL;       (* release cartons to the camera only while this is on *)
    StopLine      : BOOL;
    CommandBusy   : BOOL;
    CommandFailed : BOOL;
    ActiveJob     : INT;
END_VAR
VAR RETAIN
    BootId : INT;
END_VAR
VAR
    Cartons      : ARRAY[0..31] OF LabelgateCarton;
    LeftId       : ARRAY[0..63] OF INT;     (* dispositions that the station has yet to take *)
    LeftHow      : ARRAY[0..63] OF INT;
    LeftFirst, LeftCount : INT;
    Heartbeat, TriggerId, AcknowledgedId, Sequence : INT;
    LastSession, LastHeartbeat : INT;
    Started, Alive, Beat, Purge, Fire, Tripped, BinFree, ExitFree : BOOL;
    Status       : WORD;
    Travelled    : DINT;
    I, Slot, How : INT;
    Arrival, InBin, AtExit, Asked : R_TRIG;
    Watchdog     : TOF;
    Stroke       : TP;
END_VAR

(* Counters run from 1 to 32767. A new boot ID tells the station that tracking starts afresh. *)
IF NOT Started THEN
    Started := TRUE;
    BootId := BootId MOD 32767 + 1;
END_IF;
Heartbeat := Heartbeat MOD 32767 + 1;
Status := INT_TO_WORD(FromStation[3]);
Arrival(CLK := PhotoEye);
InBin(CLK := BinEye);
AtExit(CLK := ExitEye);
Asked(CLK := Execute);

(* The station restarted: no carton on the belt keeps or gets a pass. *)
IF FromStation[1] <> LastSession THEN
    LastSession := FromStation[1];
    LastHeartbeat := FromStation[2];
    AcknowledgedId := 0;
    FOR I := 0 TO 31 DO
        Cartons[I].Answerable := FALSE;
        IF NOT Cartons[I].PastRejector THEN
            Cartons[I].Good := FALSE;
        END_IF;
    END_FOR;
END_IF;

(* Registers keep their last value when a cable breaks, so only a changing heartbeat counts.
   Bit 10 means that the station is replaying pictures under IDs of its own. *)
Beat := FromStation[2] <> LastHeartbeat;
LastHeartbeat := FromStation[2];
Watchdog(IN := Beat, PT := T#2s);
Alive := Watchdog.Q AND FromStation[0] = 1 AND FromStation[16] = BootId
    AND (Status AND 16#0400) = 16#0000;

(* A carton enters tracking as a reject. *)
IF Arrival.Q THEN
    TriggerId := TriggerId MOD 32767 + 1;
    IF Cartons[Slot].Id <> 0 THEN
        Tripped := TRUE;    (* more cartons than slots *)
    END_IF;
    Cartons[Slot].Id := TriggerId;
    Cartons[Slot].SeenAtMm := BeltMm;
    Cartons[Slot].Answerable := TRUE;
    Cartons[Slot].Good := FALSE;
    Cartons[Slot].PastRejector := FALSE;
    Slot := (Slot + 1) MOD 32;
END_IF;

(* Only a result that bears its ID, before the rejector, changes that. Every result is
   acknowledged, even one for a carton that has gone, or the next would wait behind it. *)
IF (Status AND 16#0008) <> 16#0000 AND FromStation[7] <> AcknowledgedId THEN
    AcknowledgedId := FromStation[7];
    FOR I := 0 TO 31 DO
        IF Cartons[I].Id = AcknowledgedId AND Cartons[I].Answerable THEN
            Cartons[I].Answerable := FALSE;
            Cartons[I].Good := Alive
                AND (FromStation[5] = 1 OR (FromStation[5] = 5 AND BypassKey));
        END_IF;
    END_FOR;
END_IF;

(* Commands: the parameters and the sequence number change in the same scan. *)
Purge := FALSE;
IF Asked.Q AND NOT CommandBusy THEN
    Sequence := Sequence MOD 32767 + 1;
    ToStation[5] := Command;
    ToStation[6] := Argument;
    CommandBusy := TRUE;
    CommandFailed := FALSE;
    Purge := Command = 4;   (* the operator has cleared the belt *)
    IF Command = 3 THEN
        Tripped := FALSE;
    END_IF;
ELSIF CommandBusy AND FromStation[9] = Sequence AND FromStation[10] >= 2 THEN
    CommandBusy := FALSE;
    CommandFailed := FromStation[10] = 3;
END_IF;

(* Follow each carton, oldest first, until it is in the bin or through the exit. *)
Fire := FALSE;
BinFree := InBin.Q;
ExitFree := AtExit.Q;
FOR I := Slot TO Slot + 31 DO
    IF Cartons[I MOD 32].Id <> 0 THEN
        Travelled := BeltMm - Cartons[I MOD 32].SeenAtMm;
        How := 0;
        IF Purge THEN
            How := 4;
        ELSIF NOT Cartons[I MOD 32].PastRejector THEN
            IF Travelled >= RejectorMm THEN
                Cartons[I MOD 32].PastRejector := TRUE;
                Cartons[I MOD 32].Answerable := FALSE;
                Fire := Fire OR NOT Cartons[I MOD 32].Good;
            END_IF;
        ELSIF BinFree AND NOT Cartons[I MOD 32].Good THEN
            BinFree := FALSE;
            How := 2;
        ELSIF ExitFree AND ABS(Travelled - ExitMm) <= WindowMm THEN
            ExitFree := FALSE;
            How := 1;
            Tripped := Tripped OR NOT Cartons[I MOD 32].Good;
        ELSIF Travelled > ExitMm + WindowMm THEN
            How := SEL(Cartons[I MOD 32].Good, 3, 4);
            Tripped := Tripped OR NOT Cartons[I MOD 32].Good;
        END_IF;
        IF How <> 0 THEN
            IF LeftCount < 64 THEN
                LeftId[(LeftFirst + LeftCount) MOD 64] := Cartons[I MOD 32].Id;
                LeftHow[(LeftFirst + LeftCount) MOD 64] := How;
                LeftCount := LeftCount + 1;
            ELSE
                Tripped := TRUE;
            END_IF;
            Cartons[I MOD 32].Id := 0;
        END_IF;
    END_IF;
END_FOR;
(* A carton at the exit that nobody was tracking has not been inspected. *)
Tripped := Tripped OR ExitFree;
Stroke(IN := Fire, PT := T#150ms);
Reject := Stroke.Q;

(* One disposition stands until the station echoes its ID. *)
IF LeftCount > 0 AND FromStation[15] = LeftId[LeftFirst] THEN
    LeftFirst := (LeftFirst + 1) MOD 64;
    LeftCount := LeftCount - 1;
END_IF;

StopLine := Tripped OR BinFull OR AirLow OR (Status AND 16#0040) <> 16#0000;
MayFeed := Alive AND (Status AND 16#0002) <> 16#0000 AND NOT StopLine AND NOT CommandBusy;
ActiveJob := FromStation[8];

ToStation[0] := Heartbeat;
ToStation[1] := BOOL_TO_INT(Enable) + 2 * BOOL_TO_INT(LineRunning) + 4 * BOOL_TO_INT(BinFull)
    + 8 * BOOL_TO_INT(AirLow) + 16 * BOOL_TO_INT(BypassKey);
ToStation[2] := TriggerId;
ToStation[3] := AcknowledgedId;
ToStation[4] := Sequence;
ToStation[7] := SEL(LeftCount > 0, 0, LeftId[LeftFirst]);
ToStation[8] := SEL(LeftCount > 0, 0, LeftHow[LeftFirst]);
ToStation[9] := BootId;
END_FUNCTION_BLOCK
